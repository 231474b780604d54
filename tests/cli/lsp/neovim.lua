-- Drives the server through Neovim's own client, with the set-up file that users copy. Run it as
--   CCL_LINTER=PROGRAM CCL_SOURCE_DIR=CHECKOUT nvim --headless --clean -n -S neovim.lua
local PATIENCE_MS = 120000
local folder = vim.fn.tempname()
local file = folder .. "/trans pose é.cu"
local source = {
  "__global__ void copy(const float *in, float *out, int rows, int cols)",
  "{",
  "    int col = blockIdx.x * blockDim.x + threadIdx.x;",
  "    int row = blockIdx.y * blockDim.y + threadIdx.y;",
  "    if (row < rows && col < cols)",
  "        /* 世😀 */ out[row * cols + col] = in[row * cols + col];",
  "}",
  "",
  "void launch(const float *in, float *out, int rows, int cols)",
  "{",
  "    copy<<<dim3((cols + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(in, out, rows, cols);",
  "}",
}
local ACCESS_LINE = 6
local transposing_line = "        /* 世😀 */ out[col * rows + row] = in[row * cols + col];"

---@param buffer integer
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

---@param what string
---@param condition fun(): any
local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, function() return condition() and true or false end, 10), "no " .. what)
end

---@param count integer
local function await_diagnostics(count)
  await(count .. " diagnostics", function() return #vim.diagnostic.get(0) == count end)
end

---@param word string
---@return string
local function hover_on(word)
  local line = vim.api.nvim_buf_get_lines(0, ACCESS_LINE - 1, ACCESS_LINE, true)[1]
  local window

  vim.api.nvim_win_set_cursor(0, { ACCESS_LINE, line:find(word, 1, true) - 1 })
  vim.lsp.buf.hover()
  await("hover", function()
    window = vim.api.nvim_list_wins()[2]
    return window
  end)
  local text = text_of(vim.api.nvim_win_get_buf(window))

  vim.api.nvim_win_close(window, true)
  return text
end

---@param title string
local function run_action(title)
  vim.ui.select = function(items, options, on_choice)
    on_choice(vim.tbl_filter(function(item) return options.format_item(item):find(title, 1, true) end, items)[1])
  end
  vim.api.nvim_win_set_cursor(0, { ACCESS_LINE, 0 })
  vim.lsp.buf.code_action()
end

local function open_file()
  vim.fn.mkdir(folder)
  vim.fn.writefile(vim.tbl_map(function(line) return line .. "\r" end, source), file)
  vim.g.cuda_coalesce_lint_command = { vim.env.CCL_LINTER, "lsp", "--verify", "emulator" }
  dofile(vim.env.CCL_SOURCE_DIR .. "/editors/neovim/cuda-coalesce-lint.lua")
  vim.cmd("edit " .. vim.fn.fnameescape(file))
  assert(vim.bo.fileformat == "dos")
  await("server", function() return next(vim.lsp.buf_get_clients(0)) end)
end

local function warns_after_an_edit()
  assert(hover_on("out["):find("4 sectors per request, which is ideal", 1, true))
  vim.api.nvim_buf_set_lines(0, ACCESS_LINE - 1, ACCESS_LINE, true, { transposing_line })
  await_diagnostics(1)
  local warning = vim.diagnostic.get(0)[1]

  assert(warning.code == "uncoalesced-access" and warning.lnum == ACCESS_LINE - 1, vim.inspect(warning))
  assert(transposing_line:sub(warning.col + 1, warning.end_col) == "out[col * rows + row]", vim.inspect(warning))
  local hover = hover_on("out[")

  assert(hover:find("32 sectors per request where 4 would do", 1, true) and hover:find("[#.......]", 1, true), hover)
end

local function suppresses()
  run_action("Suppress")
  await_diagnostics(0)
  assert(vim.fn.getline(ACCESS_LINE):find("^        // NOLINTNEXTLINE%(uncoalesced%-access%)$"), text_of(0))
  vim.api.nvim_buf_set_lines(0, ACCESS_LINE - 1, ACCESS_LINE, true, {})
  await_diagnostics(1)
end

-- The edited buffer must be, byte for byte, what the command line makes of the same text.
local function applies_a_verified_fix()
  local copy = folder .. "/copy.cu"
  local progress = {}

  vim.lsp.handlers["$/progress"] = function(_, result) table.insert(progress, result.value.kind) end
  vim.cmd("write " .. copy)
  run_action("Rewrite")
  await("end of the fix", function() return progress[#progress] == "end" end)
  assert(progress[1] == "begin" and progress[2] == "report", vim.inspect(progress))
  assert(text_of(0):find("__shared__", 1, true), text_of(0))
  await_diagnostics(0)
  assert(vim.fn.readfile(file)[ACCESS_LINE] == source[ACCESS_LINE], "the server wrote to the file")
  vim.cmd("write")
  vim.fn.system({ vim.env.CCL_LINTER, "--fix", "--verify", "emulator", copy })
  assert(vim.deep_equal(vim.fn.readfile(file, "b"), vim.fn.readfile(copy, "b")), text_of(0))
end

local has_passed, problem = xpcall(function()
  open_file()
  warns_after_an_edit()
  suppresses()
  applies_a_verified_fix()
end, debug.traceback)

io.stderr:write("\n", has_passed and "passed" or problem, "\n")
vim.cmd(has_passed and "qall!" or "cquit!")
