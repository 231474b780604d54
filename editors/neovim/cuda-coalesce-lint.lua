-- Starts cuda-coalesce-lint for CUDA buffers, in Neovim 0.7 and later. Copy it to ~/.config/nvim/plugin/.
-- vim.g.cuda_coalesce_lint_command may hold another command line, as a list.

---@type integer|nil
local client_id

---@param event {buf: integer}
local function attach(event)
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    client_id = vim.lsp.start_client({
      name = "cuda-coalesce-lint",
      cmd = vim.g.cuda_coalesce_lint_command or { "cuda-coalesce-lint", "lsp" },
      root_dir = vim.fn.getcwd(),
    })
  end
  if client_id then
    vim.lsp.buf_attach_client(event.buf, client_id)
  end
end

vim.api.nvim_create_autocmd("FileType", { pattern = "cuda", callback = attach })
