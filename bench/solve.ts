import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { countRows, type Strategy } from '../src/model/plan';
import type { Result } from '../src/project/result';
import { STRATEGIES } from '../src/project/settings';
import { measure, solverCalls, type Measured } from './command';
import { modelPath, multiplied, readModel, withCountsDivided, withCountRaised } from './models';
import { atLeast, atMost, type Target } from './targets';

const COMPARED = ['core-0015', 'core-0100', 'core-1000'];
const EDITS = 10;
const SECONDS_FOR_A_LARGE_MODEL = 30;

class SolveBench {
  readonly table: object[] = [];

  constructor(private readonly folder: string) {}

  save(name: string, model: object): string {
    const path = join(this.folder, `${name}.json`);
    writeFileSync(path, JSON.stringify(model));
    return path;
  }

  solve(path: string, strategy: Strategy = 'shared'): Measured {
    const measured = measure(['solve', '--json', '--strategy', strategy, path], this.folder);
    const { states, unsolved, lowerBound } = JSON.parse(measured.stdout) as Result;
    this.table.push({
      model: basename(path, '.json'),
      strategy,
      states: states.length,
      'at least': lowerBound,
      rows: states.reduce((sum, state) => sum + countRows(state), 0),
      infeasible: unsolved.filter(({ reason }) => reason === 'infeasible').length,
      lost: unsolved.filter(({ reason }) => reason !== 'infeasible').length,
      seconds: Number(measured.seconds.toFixed(1)),
      MB: Math.round(measured.megabytes),
    });
    return measured;
  }

  strategies(): Target[] {
    const times = new Map<string, number>(
      COMPARED.flatMap((name) =>
        STRATEGIES.map((each) => [`${name} ${each}`, this.solve(modelPath(name), each).seconds] as const),
      ),
    );
    const ratio = (a: string, b: string): number => (times.get(a) ?? NaN) / (times.get(b) ?? NaN);
    const huge = this.solve(this.save('core-1000 times 10', multiplied(readModel('core-1000'), 10)));
    times.set('huge', huge.seconds);
    return [
      ...COMPARED.slice(1).map((name) =>
        atLeast(`${name}: times faster than halving`, ratio(`${name} halving`, `${name} shared`), 3),
      ),
      atMost('100 to 1,000 cases: times the time', ratio('core-1000 shared', 'core-0100 shared'), 10),
      atMost('1,000 to 10,000 cases: times the time', ratio('huge', 'core-1000 shared'), 10),
      atMost('10,000 cases: MB', huge.megabytes, 2048),
    ];
  }

  large(path: string): Target {
    return atMost(`${basename(path, '.json')}: seconds`, this.solve(path).seconds, SECONDS_FOR_A_LARGE_MODEL);
  }

  bulk(): Target {
    const small = this.solve(this.save('bulk-200', withCountsDivided(readModel('bulk-20000'), 100)));
    const large = this.solve(modelPath('bulk-20000'));
    return atMost('100 times the counts: times the time', large.seconds / small.seconds, 2);
  }

  edit(): Target[] {
    const [model, kept, plan] = [
      readModel('core-1000'),
      join(this.folder, 'kept'),
      join(this.folder, 'plan'),
    ];
    const args = ['solve', this.save('edited', model), '--plan', plan];
    const full = measure(args, this.folder, () => rmSync(plan, { force: true }));
    const upToDate = measure(args, this.folder);
    copyFileSync(plan, kept);
    const edits = Array.from({ length: EDITS }, (_, at) => {
      this.save('edited', withCountRaised(model, Math.floor(((at + 0.5) * model.cases.length) / EDITS)));
      return measure(args, this.folder, () => copyFileSync(kept, plan));
    });
    const summary = (runs: readonly Measured[]): { runs: number; seconds: number } => ({
      runs: runs.length,
      seconds: Number((runs.reduce((sum, { seconds }) => sum + seconds, 0) / runs.length).toFixed(2)),
    });
    console.table({
      'no plan': summary([full]),
      'plan up to date': summary([upToDate]),
      'one case edited': summary(edits),
      'of which with the solver': summary(edits.filter((each) => solverCalls(each) > 0)),
    });
    return [
      atMost('one case edited in 1,000: share of a full solve', summary(edits).seconds / full.seconds, 0.2),
      atMost('plan up to date: solver calls', solverCalls(upToDate), 0),
    ];
  }
}

/** Prints each model's figures. `files` are more model files to solve. */
export function benchSolving(files: readonly string[]): Target[] {
  const folder = mkdtempSync(join(tmpdir(), 'scenarios-bench-'));
  try {
    const bench = new SolveBench(folder);
    const targets = [
      ...bench.strategies(),
      ...[modelPath('app-1000'), ...files].map((file) => bench.large(resolve(file))),
      bench.bulk(),
      ...bench.edit(),
    ];
    console.table(bench.table);
    return targets;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
