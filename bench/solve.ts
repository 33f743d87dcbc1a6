import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { countRows } from '../src/model/plan';
import type { Result } from '../src/project/result';
import { BASELINE } from './checkout';
import { cli, measure, secondsOf, solverCalls, type Command, type Measured } from './command';
import { flowOf, listOf, modelPath, multiplied, readModel, withCountsDivided } from './models';
import { atLeast, atMost, type Target } from './targets';
import { readModelFiles } from '../src/read/model-file';
import { faultsCaught } from './strength';

/** One way to solve a model, with its names in the table. */
interface Run extends Command {
  readonly model: string;
  readonly by: string;
}

function resultOf({ stdout }: Measured): Result {
  return JSON.parse(stdout) as Result;
}

function lostCases(measured: Measured): number {
  return resultOf(measured).unsolved.filter(({ reason }) => reason !== 'infeasible').length;
}

const SCENARIOS = 'seeds/scenarios';

class SolveBench {
  readonly table: object[] = [];

  constructor(
    private readonly checkout: string,
    private readonly baseline: string,
  ) {}

  private save(name: string, model: object): string {
    const path = join(this.checkout, `${name}.json`);
    writeFileSync(path, JSON.stringify(model));
    return path;
  }

  /** With no path, it solves the scenarios of the example that the baseline has too. */
  private run(path: string | undefined, by = 'shared'): Run {
    const scenarios = readdirSync(join(this.baseline, SCENARIOS)).map((file) => join(SCENARIOS, file));
    const files = path === undefined ? ['--fresh', ...scenarios] : [path];
    const command =
      by === BASELINE
        ? cli(this.baseline, ['solve', '--json', ...files])
        : cli(this.checkout, ['solve', '--json', '--strategy', by, ...files]);
    return { ...command, model: path === undefined ? 'the example' : basename(path, '.json'), by };
  }

  private solve<Runs extends readonly Run[]>(...runs: Runs): { [At in keyof Runs]: Measured } {
    const results = measure(...runs);
    for (const [at, measured] of results.entries()) {
      const { states, unsolved, lowerBound } = resultOf(measured);
      this.table.push({
        model: runs[at]?.model,
        by: runs[at]?.by,
        states: states.length,
        'at least': lowerBound,
        rows: states.reduce((sum, state) => sum + countRows(state), 0),
        infeasible: unsolved.length - lostCases(measured),
        lost: lostCases(measured),
        calls: solverCalls(measured),
        seconds: secondsOf(measured),
        MB: Math.round(measured.megabytes),
      });
    }
    return results;
  }

  againstBaseline(path: string | undefined): Target {
    const run = this.run(path);
    const [now, before] = this.solve(run, this.run(path, BASELINE));
    return atLeast(`${run.model}: times faster than ${BASELINE}`, before.seconds / now.seconds, 3);
  }

  wholeExample(): void {
    this.solve({
      ...cli(this.checkout, ['solve', '--json', '--fresh']),
      model: 'all of the example',
      by: 'shared',
    });
  }

  scale(): Target[] {
    const [hundred, halved] = this.solve(
      this.run(modelPath('core-0100')),
      this.run(modelPath('core-0100'), 'halving'),
    );
    const core = modelPath('core-1000');
    const [thousand, before, , ...flows] = this.solve(
      this.run(core),
      this.run(core, BASELINE),
      this.run(core, 'per-case'),
      ...[8, 10].map((branches) => this.run(this.save(`flow-${2 ** branches}`, flowOf(branches)))),
    );
    const [huge] = this.solve(
      this.run(this.save('core-1000 times 10', multiplied(readModel('core-1000'), 10))),
    );
    const slowestFlow = Math.max(...flows.map(({ seconds }) => seconds));
    return [
      atLeast('core-0100: times faster than halving', halved.seconds / hundred.seconds, 3),
      atLeast(`core-1000: times faster than ${BASELINE}`, before.seconds / thousand.seconds, 3),
      atMost(`256 or 1,024 paths: share of core-1000's time at ${BASELINE}`, slowestFlow / before.seconds, 1),
      atMost('100 to 1,000 cases: times the time', thousand.seconds / hundred.seconds, 10),
      atMost('1,000 to 10,000 cases: times the time', huge.seconds / thousand.seconds, 10),
      atMost('10,000 cases: MB', huge.megabytes, 1000),
    ];
  }

  hardToShare(name: string): Target[] {
    const [shared, perCase] = this.solve(this.run(modelPath(name)), this.run(modelPath(name), 'per-case'));
    return [
      atMost(`${name}: times the time of per-case`, shared.seconds / perCase.seconds, 2),
      atMost(`${name}: cases lost`, lostCases(shared), 0),
    ];
  }

  wholeQueries(): Target[] {
    const [plain, whole] = this.solve(this.run(modelPath('app-1000')), this.run(modelPath('query-1000')));
    const [short, long] = this.solve(
      this.run(this.save('a list of 10', listOf(10))),
      this.run(this.save('a list of 1,000', listOf(1000))),
    );
    return [
      atMost('query-1000: times the time of app-1000', whole.seconds / plain.seconds, 5),
      atMost('query-1000: cases lost', lostCases(whole), 0),
      atMost('A list of 1,000: times the time of one of 10', long.seconds / short.seconds, 3),
    ];
  }

  bulk(): Target {
    const [small, large] = this.solve(
      this.run(this.save('bulk-200', withCountsDivided(readModel('bulk-20000'), 100))),
      this.run(modelPath('bulk-20000')),
    );
    return atMost('100 times the counts: times the time', large.seconds / small.seconds, 2);
  }
}

/** Prints each model's figures. `files` are more model files to hold against the baseline. */
export function benchSolving(checkout: string, baseline: string, files: readonly string[]): Target[] {
  const bench = new SolveBench(checkout, baseline);
  const targets = [
    ...[undefined, modelPath('app-1000'), ...files].map((path) => bench.againstBaseline(path)),
    ...bench.scale(),
    ...['hard-tangled', 'core-dense', 'query-tangled'].flatMap((name) => bench.hardToShare(name)),
    bench.bulk(),
  ];
  bench.wholeExample();
  console.table(bench.table);
  return targets;
}

/** Holds whole queries against plain ones, and a long list against a short one. */
export function benchQueries(checkout: string): Target[] {
  const bench = new SolveBench(checkout, checkout);
  const targets = bench.wholeQueries();
  console.table(bench.table);
  return targets;
}

/** Holds `--boundary` against a plain solve. `files` are more model files to do that for. */
export async function benchBoundaries(checkout: string, files: readonly string[]): Promise<Target[]> {
  const [table, targets] = [[] as object[], [] as Target[]];
  for (const path of [modelPath('app-0100'), ...files]) {
    const [name, model] = [basename(path, '.json'), await readModelFiles([path])];
    const [plain, strong] = measure(
      cli(checkout, ['solve', '--json', path]),
      cli(checkout, ['solve', '--json', '--boundary', path]),
    );
    const statesOf = (measured: Measured): number => resultOf(measured).states.length;
    for (const [plan, measured] of Object.entries({ plain, boundary: strong }))
      table.push({
        name,
        plan,
        states: statesOf(measured),
        seconds: secondsOf(measured),
        ...faultsCaught(model, resultOf(measured)),
      });
    targets.push(
      atMost(`${name}: --boundary, times the time`, strong.seconds / plain.seconds, 5),
      atMost(`${name}: --boundary, times the states`, statesOf(strong) / statesOf(plain), 3),
    );
  }
  console.table(table);
  return targets;
}
