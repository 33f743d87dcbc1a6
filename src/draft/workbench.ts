import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { clearTimeout, setTimeout } from '../database/real-timers';
import type { Case } from '../model/case';
import type { Plan } from '../model/plan';
import { InputError } from '../model/problem';
import { OUT_OF_TIME } from '../plan/single-goal';
import { entityOptionsOf, type ProjectConfig } from '../project/config';
import { chooseSettings, type PlanSettings } from '../project/settings';
import { optionsToRun, type TypeScript } from '../project/typescript/options';
import { readScenario } from '../read/scenarios';
import { readSuite, type Loaded, type Suite } from '../read/suite';
import { solve } from '../solve/solve';
import { asFixture } from '../testing/fixture';
import { withCallContext } from '../testing/isolation/call-context';
import { placementsOf } from '../testing/plan/stored';
import { prepare, type PreparedRun } from '../testing/run';
import { Trace } from './trace/trace';

/** In milliseconds. A method that works on a few rows and takes longer is waiting for something that will not come. */
const RUN_LIMIT = 5000;
const SOLVE_LIMIT = 20_000;

/** A case that can be run, or the reason why it cannot. */
export type DraftTrial = Unrunnable | { readonly run: Runner };

export interface Unrunnable {
  readonly failure: string;
  readonly isDead?: boolean;
  /** The time for all cases that were solved together ran out, perhaps on a harder one. */
  readonly isCutShort?: boolean;
}

/** Runs `body` on the case's state, and undoes what it writes. There is no result if it was stopped. */
export type Runner = <Result>(
  body: (given: Loaded, trace: Trace) => Promise<Result>,
) => Promise<{ trace: Trace; result?: Result }>;

export function messageOf(error: unknown): string {
  const message =
    error instanceof InputError ? error.problems[0]?.cause : (Object(error) as Partial<Error>).message;
  return (message ?? String(error)).split('\n')[0] ?? '';
}

/** Solves generated scenarios, and runs code on their states in the tests' own sandbox. */
export class Workbench {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'typeorm-scenarios-')));
  private files = 0;

  private constructor(
    private readonly ready: PreparedRun,
    private readonly config: ProjectConfig,
    private readonly ts: TypeScript,
  ) {}

  static async open(dataSource: DataSource, config: ProjectConfig, ts: TypeScript): Promise<Workbench> {
    const request = {
      dataSource,
      config,
      isDefaultConfig: false,
      scenarios: new Set<never>(),
      claim: 'original',
      importer: undefined,
    } as const;
    return new Workbench(await asFixture(() => prepare(request)), config, ts);
  }

  get suite(): Suite {
    return this.ready.suite;
  }

  /** Writes a module in a scratch folder, since the types of inputs are read from the source, and runs it. */
  load(textAt: (file: string) => string): { file: string; exports: Record<string, unknown> } {
    const { ts } = this;
    const file = join(this.folder, `draft-${++this.files}.ts`);
    const text = textAt(file);
    writeFileSync(file, text);
    const compilerOptions = optionsToRun(
      ts,
      { esModuleInterop: true, useDefineForClassFields: false },
      'commonjs',
    );
    const { outputText } = ts.transpileModule(text, { fileName: file, compilerOptions });
    const [here, inProject] = [createRequire(file), createRequire(this.config.dataSource)];
    const exports = {};
    require.cache[file] = { id: file, filename: file, loaded: true, exports } as NodeJS.Module;
    const load = (specifier: string): unknown => (specifier.startsWith('.') ? here : inProject)(specifier);
    compileFunction(outputText, ['exports', 'require'], { filename: file })(exports, load);
    return { file, exports };
  }

  /** Undoes the loaded state. What code does outside any case, as it loads or on a timer, stays in the sandbox. */
  hold(): Promise<void> {
    return asFixture(() => this.ready.fixture.startPlain(this.suite));
  }

  /** Reads the scenarios that have no mistake, and gives the first mistake of each other one. */
  private async readSound(
    scenarios: readonly ScenarioClass[],
  ): Promise<{ suite: Suite; mistakes: ReadonlyMap<ScenarioClass, string | undefined> }> {
    const { dataSource, entities } = this.suite;
    const read = (sound: readonly ScenarioClass[]): Promise<Suite> =>
      asFixture(() =>
        readSuite({
          dataSource,
          entities,
          scenarios: sound,
          modelFiles: [],
          ...entityOptionsOf(this.config),
        }),
      );
    try {
      return { suite: await read(scenarios), mistakes: new Map() };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const mistakes = new Map(
        scenarios.map((each) => [each, readScenario(each, dataSource, entities).mistakes[0]?.cause]),
      );
      return { suite: await read(scenarios.filter((each) => mistakes.get(each) === undefined)), mistakes };
    }
  }

  /** Solves the scenarios together. The function gives a trial for each path of a method. */
  async solve(
    scenarios: readonly ScenarioClass[],
    settings: Partial<PlanSettings>,
  ): Promise<(scenario: ScenarioClass, method: string) => DraftTrial[]> {
    const { config } = this;
    await this.hold();
    const { suite, mistakes } = await this.readSound(scenarios);
    const plan = await solve(suite.model, {
      ...chooseSettings(settings, config),
      jobs: config.jobs,
      timeLimit: SOLVE_LIMIT,
    });
    return (scenario, method) => {
      const mistake = mistakes.get(scenario);
      return mistake === undefined
        ? suite.casesOf(scenario, method).map((each) => this.trial(suite, plan, each))
        : [{ failure: `unsupported: ${mistake}` }];
    };
  }

  private trial(suite: Suite, plan: Plan, each: Case): DraftTrial {
    const placement = placementsOf(plan).get(each.name);
    if (!placement || 'unsolved' in placement) {
      const { reason = 'timeout', detail = '' } = placement?.unsolved ?? {};
      // The place and the fix are about a scenario that the user never sees.
      const cause = detail.replace(/^\S*draft-\d+\.ts:\d+: |\n[^]*/g, '');
      const isCutShort = detail === OUT_OF_TIME.detail;
      return {
        failure: isCutShort ? 'out of time' : reason === 'timeout' ? cause : `${reason}: ${cause}`,
        isDead: reason === 'infeasible',
        isCutShort,
      };
    }
    const { fixture } = this.ready;
    const run: Runner = async (body) => {
      const placed = await asFixture(() => fixture.startCase({ suite, each, ...placement })).catch(
        (error: unknown) => messageOf(error),
      );
      const trace = new Trace(each.name, suite.dataSource, performance.now() + RUN_LIMIT);
      if (typeof placed === 'string')
        return { trace: Object.assign(trace, { fault: `its state was rejected: ${placed}` }) };
      let timer: NodeJS.Timeout | undefined;
      const timeout = new Promise<undefined>((resolve) => {
        timer = setTimeout(() => resolve(void trace.timeOut()), RUN_LIMIT);
      });
      try {
        const given = await withCallContext({ attempt: { title: each.name, ended: false } }, () =>
          suite.load(suite.dataSource.manager, placed),
        );
        return {
          trace,
          result: await Promise.race([
            withCallContext({ attempt: trace }, () => body(given, trace)),
            timeout,
          ]),
        };
      } catch (error) {
        trace.fault ??= messageOf(error);
        return { trace };
      } finally {
        clearTimeout(timer);
        await asFixture(() => fixture.store.endTest(() => (trace.ended = true)));
      }
    };
    return { run };
  }

  removeFiles(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
