// Starts `cuda-coalesce-lint lsp` for CUDA documents. Everything else is the server's work.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const NAME = "cuda-coalesce-lint";
const WATCHED_FILES = `**/{*.cu,*.cuh,*.h,*.hpp,compile_commands.json,.${NAME}*,*baseline*.json}`;

let client: LanguageClient | undefined;
// Restarts take turns, so that two quick changes of a setting leave one server.
let lastRestart: Promise<void> = Promise.resolve();

function newClient(watcher: vscode.FileSystemWatcher, outputChannel: vscode.OutputChannel): LanguageClient {
    const settings = vscode.workspace.getConfiguration(NAME);
    const command = settings.get("path", NAME);
    const args = ["lsp", ...settings.get<string[]>("arguments", [])];
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "cuda-cpp" }));

    return new LanguageClient(
        NAME,
        { command, args },
        { documentSelector, outputChannel, synchronize: { fileEvents: watcher } },
    );
}

async function stop(): Promise<void> {
    const running = client;

    client = undefined;
    if (running?.isRunning()) {
        await running.dispose();
    }
}

async function reportFailure(error: unknown): Promise<void> {
    const reason = error instanceof Error ? error.message : String(error);
    const choice = await vscode.window.showErrorMessage(
        `${NAME} could not be started. Install it, or give its path in the settings. (${reason})`,
        "Open Settings",
    );

    if (choice) {
        await vscode.commands.executeCommand("workbench.action.openSettings", `${NAME}.path`);
    }
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
    const watcher = vscode.workspace.createFileSystemWatcher(WATCHED_FILES);
    const output = vscode.window.createOutputChannel(NAME);
    const restart = (): Promise<void> =>
        (lastRestart = lastRestart
            .then(stop)
            .then(() => (client = newClient(watcher, output)).start())
            .catch((error: unknown) => void reportFailure(error)));

    context.subscriptions.push(
        watcher,
        output,
        vscode.commands.registerCommand(`${NAME}.restart`, restart),
        vscode.workspace.onDidChangeConfiguration(async (change) => {
            if (change.affectsConfiguration(NAME)) {
                await restart();
            }
        }),
    );
    return restart();
}

export function deactivate(): Promise<void> {
    return lastRestart.then(stop);
}
