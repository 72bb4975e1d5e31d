// Runs the app on the real terminal, and gives the terminal back however that ends.
import { render } from "ink";
import { App } from "./components/app.js";
import type { Answer, Model } from "./model.js";
import type { Reader } from "./reader.js";
import { Terminal } from "./terminal.js";

export interface Ending {
  answer: Answer;
  /** What was last sent to the clipboard. */
  copied: string | undefined;
}

const SIGNALS = ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"] as const;

export async function runScreen(model: Model, reader: Reader, colour: boolean): Promise<Ending> {
  const { stdin, stdout } = process;
  const terminal = new Terminal(stdout);
  const ending: Ending = { answer: model.answer, copied: undefined };

  // Raw mode turns the terminal's own Ctrl-Z off.
  const suspend = () => {
    terminal.leave();
    stdin.setRawMode(false);
    process.kill(0, "SIGTSTP");
    stdin.setRawMode(true);
    terminal.enter();
  };
  const onKey = (name: string) => {
    if (name === "^l") terminal.repaint();
    else if (name === "^z" && process.platform !== "win32") suspend();
    return name === "^l" || name === "^z";
  };
  const onCopy = (text: string) => {
    ending.copied = text;
    terminal.copy(text);
  };
  const onAnswer = (answer: Answer) => {
    ending.answer = answer;
  };
  const app = () => (
    <App {...{ model, reader, colour, onKey, onCopy, onAnswer }} size={terminal.size} />
  );

  let crash: (error: unknown) => void = () => {};
  const crashed = new Promise<never>((_, reject) => {
    crash = reject;
  });
  const leave = () => terminal.leave();
  const die = (signal: NodeJS.Signals) => {
    leave();
    stdin.setRawMode(false);
    process.kill(process.pid, signal);
  };
  process.on("uncaughtException", crash).on("exit", leave);
  for (const signal of SIGNALS) process.once(signal, die);

  // Ink asks for this only after its first frame, and a key pressed between would go to the shell.
  stdin.setRawMode(true);
  terminal.enter();
  // In its debug mode Ink writes each frame whole, at once and with no cursor movement.
  const ink = render(app(), {
    stdout: terminal.frames,
    debug: true,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
  });
  const resize = () => {
    terminal.invalidate();
    ink.rerender(app());
  };
  stdout.on("resize", resize);
  try {
    await Promise.race([ink.waitUntilExit(), crashed]);
    return ending;
  } finally {
    leave();
    ink.unmount();
    stdin.setRawMode(false);
    stdout.off("resize", resize);
    process.off("uncaughtException", crash).off("exit", leave);
    for (const signal of SIGNALS) process.off(signal, die);
  }
}
