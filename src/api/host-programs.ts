/**
 * For a command of the user's that Cairn runs outside the sandbox. Windows' shell would look for its program in the
 * working folder first, where a cloned repository or the model can put a `notepad.bat`.
 */
export const ONLY_FROM_PATH = { NoDefaultCurrentDirectoryInExePath: "1" };
