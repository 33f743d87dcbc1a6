import { InputError } from '../../model/problem';
import { outcomeOf, type Engine, type Message, type RunResult, type Run } from './engine';

/** An installed solver cannot count dead ends, so it gets about the time that they would take. */
const MILLISECONDS_PER_DEAD_END = 1;

interface SolverConfig {
  readonly id: string;
  readonly stdFlags?: readonly string[];
}

/** The parts of the minizinc package's Node API that are used here. */
interface MiniZinc {
  init(options: { minizinc: string }): Promise<void>;
  solvers(): Promise<SolverConfig[]>;
  Model: new () => {
    addFile(name: string, text: string): void;
    solve(config: { options: object; jsonOutput: boolean }): {
      on(event: string, listener: (message: Message) => void): void;
      cancel(): void;
    };
  };
}

/** An installed MiniZinc. It can be limited only by real time, so its answers may vary from run to run. */
class NativeEngine implements Engine {
  constructor(
    private readonly minizinc: MiniZinc,
    private readonly solver: SolverConfig,
  ) {}

  async run({ model: text, effort, signal }: Run): Promise<RunResult> {
    const model = new this.minizinc.Model();
    model.addFile('model.mzn', text);
    const options = {
      solver: this.solver.id,
      'output-mode': 'dzn',
      'solver-time-limit': effort * MILLISECONDS_PER_DEAD_END,
      ...(this.solver.id.endsWith('chuffed') && { 'free-search': true }),
    };
    const solving = model.solve({ options, jsonOutput: false });
    const cancel = (): void => solving.cancel();
    signal.addEventListener('abort', cancel);
    const messages: Message[] = [];
    for (const event of ['solution', 'status', 'error', 'stderr', 'exit']) {
      solving.on(event, (message) => messages.push({ ...message, type: event }));
    }
    await new Promise((resolve) => solving.on('exit', resolve));
    signal.removeEventListener('abort', cancel);
    return signal.aborted ? { status: 'stopped', limit: 'time' } : outcomeOf(messages);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

async function checkExecutable(path: string): Promise<void> {
  const { execFile } = await import('node:child_process');
  // The package throws outside of any promise when the program is missing.
  const failure = await new Promise<Error | null>((resolve) => execFile(path, ['--version'], resolve));
  if (!failure) return;
  const fix =
    'Give --minizinc the path of a minizinc program, or leave it and --solver out to use the built-in one.';
  throw new InputError([{ cause: `${path} could not be run: ${failure.message.trim()}`, fix }]);
}

/** With no solver named, takes Chuffed if it is installed, and otherwise Gecode. */
export async function nativeEngines(path: string, name: string | undefined): Promise<() => Engine> {
  await checkExecutable(path);
  const minizinc = require('minizinc') as MiniZinc;
  await minizinc.init({ minizinc: path });
  const installed = await minizinc.solvers();
  const [solver] = (name === undefined ? ['chuffed', 'gecode'] : [name.toLowerCase()]).flatMap((wanted) =>
    installed.filter(({ id }) => id.toLowerCase() === wanted || id.toLowerCase().endsWith(`.${wanted}`)),
  );
  if (solver) return () => new NativeEngine(minizinc, solver);
  const fix = `Give --solver one of: ${installed.map(({ id }) => id).join(', ')}.`;
  throw new InputError([{ cause: `${path} has no solver ${name ?? 'chuffed or gecode'}`, fix }]);
}
