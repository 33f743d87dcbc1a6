import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { runInHost } from './commands';

export const CHECKOUT = resolve(__dirname, '../..');
const CLI = join(CHECKOUT, 'dist/src/cli/main.js');

export const REGISTER = join(__dirname, 'register-required.cjs');

/** A short run ends before V8's optimised code pays off. Without it, a run of mocha took a third less CPU time. */
const SHORT_RUN = [
  '--no-opt',
  '--single-threaded-gc',
  '--wasm-tiering-budget=1000000000',
  '--semi-space-growth-factor=16',
];

export interface Run {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** As on a developer's machine: with nothing of this test run's own setup. */
function environmentWith(variables: NodeJS.ProcessEnv) {
  const unset = {
    CI: undefined,
    DATABASE_URL: undefined,
    MOCHA_WORKER_ID: undefined,
    NODE_OPTIONS: undefined,
  };
  return { ...process.env, ...unset, ...variables };
}

export function runIn(
  cwd: string,
  variables: NodeJS.ProcessEnv,
  program: string,
  args: string[],
): Promise<Run> {
  const env = environmentWith(variables);
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
  }
  return new Promise((done, fail) =>
    child.on('error', fail).on('close', (code) => done({ code, ...output })),
  );
}

/** A folder that is removed when this process ends. */
export function lastingFolder() {
  const folder = new UserProject();
  process.once('exit', () => folder.remove());
  return folder.root;
}

let sharedCache: string | undefined;

type Files = Record<string, string | object>;

/** A user's project in a folder of its own, outside the checkout. */
export class UserProject {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'scenarios-project-')));
  env: NodeJS.ProcessEnv = {};
  /** Set it for commands that change their process for good, as fake timers do, or that look at what it has loaded. */
  needsNewProcesses = false;

  /** Stands in for `npm install`: links the built package and these others from the checkout. */
  link(...packages: string[]) {
    const usual = ['typeorm', 'reflect-metadata', 'class-validator', 'sql.js', '@types'];
    const modules = this.path('node_modules');
    for (const name of [...usual, ...packages]) {
      fs.mkdirSync(dirname(join(modules, name)), { recursive: true });
      fs.symlinkSync(join(CHECKOUT, 'node_modules', name), join(modules, name));
    }
    fs.symlinkSync(CHECKOUT, join(modules, 'typeorm-scenarios'));
    // The cache holds the compiler's bytecode, which the next project then need not make again.
    fs.symlinkSync((sharedCache ??= lastingFolder()), join(modules, '.cache'));
    return this;
  }

  path(file: string) {
    return join(this.root, file);
  }

  /** Objects are written as JSON. */
  write(files: Files) {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(
        this.path(file),
        typeof content === 'string' ? content : JSON.stringify(content, null, 2),
      );
    }
    return this;
  }

  read(file: string) {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  has(file: string) {
    return fs.existsSync(this.path(file));
  }

  edit(file: string, from: string | RegExp, to: string) {
    const text = this.read(file);
    if (text === text.replace(from, to)) throw new Error(`${file} has no ${String(from)}`);
    return this.write({ [file]: text.replace(from, to) });
  }

  run(program: string, ...args: string[]) {
    return runIn(this.root, this.env, program, args);
  }

  node(...args: string[]) {
    return this.run(process.execPath, ...SHORT_RUN, ...args);
  }

  /** Runs a script in a process that is already warm, unless the project needs a new one. */
  private warm(main: string, args: string[]) {
    const hasEsModules = this.has('package.json') && /"type":\s*"module"/.test(this.read('package.json'));
    return hasEsModules || this.env.NODE_OPTIONS || this.needsNewProcesses
      ? this.node(main, ...args)
      : this.inHost(main, args);
  }

  private inHost(main: string, args: string[]) {
    return runInHost({ main, args, cwd: this.root, env: environmentWith(this.env) });
  }

  /** This command loads ES modules as CommonJS too, so it never needs a new process. */
  draft(...args: string[]) {
    return this.inHost(CLI, ['draft', ...args]);
  }

  cli(...args: string[]) {
    return this.warm(CLI, args);
  }

  /** Runs one of the project's own files. */
  script(file: string, ...args: string[]) {
    return this.warm(this.path(file), args);
  }

  /** `--require` with `REGISTER` lets it load TypeScript. */
  mocha(...args: string[]) {
    const main = require.resolve('./mocha.cjs');
    return args.includes('--parallel') ? this.node(main, ...args) : this.warm(main, args);
  }

  /** Runs the built command line in a new process, for tests of its pipes, its start or its end. */
  spawnCli(...args: string[]) {
    return this.node(CLI, ...args);
  }

  /** Runs the command line where no file may grow beyond this many blocks, so that a write stops midway. */
  cliWithFileLimit(blocks: number, ...args: string[]) {
    const command = [process.execPath, CLI, ...args];
    return this.run('sh', '-c', `ulimit -f ${blocks} && exec "$@"`, 'sh', ...command);
  }

  /** The files that a run of the command line requires, one a line. */
  async modulesLoadedBy(...args: string[]) {
    const list = "Object.keys(require.cache).join('\\n')";
    this.write({
      'spy.cjs': `process.on('exit', () => require('fs').writeFileSync('loaded.txt', ${list}));`,
    });
    succeeded(await this.node('--require', './spy.cjs', CLI, ...args));
    return this.read('loaded.txt');
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

/** Fails with the whole output unless the run ended with this code. */
export function exited(code: number, run: Run): Run {
  if (run.code !== code) throw new Error(`Exit code ${run.code}, not ${code}:\n${run.stdout}${run.stderr}`);
  return run;
}

export function succeeded(run: Run): Run {
  return exited(0, run);
}

/** Gives a way to make projects that are removed after the enclosing `describe`. */
export function useProjects() {
  const made: UserProject[] = [];
  after(() => made.forEach((project) => project.remove()));
  return (files: Files = {}) => {
    const project = new UserProject().write(files);
    made.push(project);
    return project;
  };
}
