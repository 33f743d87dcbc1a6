import type { EntityMetadata } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { groupBy } from '../model/memo';
import type { PlanSettings } from '../project/settings';
import { caseNames } from './case-names';
import { scenarioFile, type WrittenScenario } from './code/scenario-file';
import { resultsReadBy, testFile, type WrittenTest } from './code/test-file';
import type { Example, Exploration, Tools } from './explore';
import { commonPart } from './observe/agreement';
import { observeCall, type Observation } from './observe/observation';
import { onEdges, withoutImplied, type Path } from './path';
import type { Method } from './services';
import { isBranchFeature } from './trace/sites';
import type { DraftTrial, Workbench } from './workbench';
import { collectTests } from './written-tests';
import type { Setting } from './session';
import type { Trace } from './trace/trace';

/** An example that has been picked for a test. */
interface Picked {
  readonly exploration: Exploration;
  readonly scenario: string;
  readonly method: Method;
  readonly path: Path;
  /** The features that no case before it has. */
  readonly features: readonly string[];
}

type NamedCase = Picked & WrittenTest;

export interface DraftedCase extends NamedCase {
  /** Every feature that its test had. */
  readonly reached: ReadonlySet<string>;
}

/** Few examples that have all the wanted features between them, in the order in which they were found. */
export function pick(
  exploration: Exploration,
  scenario: string,
  isWanted: (feature: string) => boolean,
): Picked[] {
  const covered = new Set<string>();
  const gain = ({ features }: Example): string[] =>
    [...features].filter((feature) => isWanted(feature) && !covered.has(feature));
  const picked = new Map<Example, Picked>();
  for (;;) {
    const [best] = exploration.examples.toSorted(
      (a, b) => gain(b).length - gain(a).length || a.path.steps.length - b.path.steps.length,
    );
    const gained = best ? gain(best) : [];
    if (!best || gained.length === 0)
      return exploration.examples.flatMap((example) => picked.get(example) ?? []);
    const path = withoutImplied(onEdges(best.path, (feature) => !covered.has(feature)));
    picked.set(best, {
      exploration,
      scenario,
      method: exploration.method,
      path,
      features: gained,
    });
    for (const feature of best.features) covered.add(feature);
  }
}

function scenariosOf(
  cases: readonly (Picked & { name: string; returned?: ReadonlySet<string> })[],
): WrittenScenario[] {
  return [...groupBy(cases, ({ scenario }) => scenario)].map(([name, own]) => ({
    name,
    method: (own[0] as Picked).method,
    cases: own,
  }));
}

/** A test may assert only what is the same on all of these plans. */
const PLANS: readonly Partial<PlanSettings>[] = [
  { seed: 1, strategy: 'per-case', boundary: false },
  { seed: 2, strategy: 'shared', boundary: false },
];

function drop({ exploration }: Picked, why: string): undefined {
  return void exploration.obstacles.push({
    site: undefined,
    failure: `a case was dropped, since ${why}`,
    isDrop: true,
    isDead: false,
  });
}

function hasFeatures({ fault, features }: Trace, wanted: readonly string[]): boolean {
  return fault === undefined && wanted.every((feature) => features.has(feature));
}

/** The tables whose writes a test may assert. */
function tablesOf({ suite: { dataSource, entities } }: Workbench): EntityMetadata[] {
  const kept = new Set(
    [...entities.tables.values()].filter(({ table }) => table.kept).map(({ path }) => path),
  );
  return dataSource.entityMetadatas.filter(
    ({ tableType, tablePath }) =>
      (tableType === 'regular' || tableType === 'junction') && !kept.has(tablePath),
  );
}

/** Runs each case on each of the plans, and keeps what the runs agree on. */
async function observe(
  picked: readonly Picked[],
  { workbench, caller, spelling }: Tools,
): Promise<(Observation | undefined)[]> {
  const cases = picked.map((each, at) => ({ ...each, name: `case${at}` }));
  const { exports } = workbench.load((file) => scenarioFile(file, scenariosOf(cases), spelling));
  const scenarios = scenariosOf(cases).map(({ name }) => exports[name] as ScenarioClass);
  const tables = tablesOf(workbench);
  const observed: (Observation | undefined)[] = [];
  for (const [round, settings] of PLANS.entries()) {
    const trialsOf = await workbench.solve(scenarios, settings);
    for (const [at, each] of cases.entries()) {
      const [trial, known] = [
        trialsOf(exports[each.scenario] as ScenarioClass, each.name)[0] as DraftTrial,
        observed[at],
      ];
      if (round > 0 && !known) continue;
      if ('failure' in trial) {
        observed[at] = drop(each, `it has no state beside the others (${trial.failure})`);
        continue;
      }
      const { trace, result } = await trial.run((given, own) =>
        observeCall(() => caller.call(each.method, each.path, given, own), tables, given, own),
      );
      const common =
        result && hasFeatures(trace, each.features) && (known ? commonPart(known, result) : result);
      observed[at] = common || drop(each, trace.fault ?? 'it went another way on another plan');
    }
  }
  return observed;
}

/** The text of the two files, for the paths at which they are to stand. */
export function filesOf(
  cases: readonly NamedCase[],
  setting: Setting,
): { scenarios(file: string): string; tests(file: string, scenarios: string): string } {
  return {
    scenarios(file) {
      const returning = cases.map((each) => ({
        ...each,
        returned: resultsReadBy(each, { ...setting, scenarioFile: file }),
      }));
      return scenarioFile(file, scenariosOf(returning), setting.spelling);
    },
    tests: (file, scenarios) => testFile(file, cases, { ...setting, scenarioFile: scenarios }),
  };
}

/** The cases whose tests, as they will be written, pass on a fresh plan and reach their branches. */
async function passing(
  cases: readonly NamedCase[],
  workbench: Workbench,
  setting: Setting,
  boundary: boolean,
): Promise<DraftedCase[]> {
  const files = filesOf(cases, setting);
  const scenarios = workbench.load((file) => files.scenarios(file));
  const tests = collectTests(() => workbench.load((file) => files.tests(file, scenarios.file)));
  const trialsOf = await workbench.solve([...new Set(tests.map(({ scenario }) => scenario))], { boundary });
  const passed: DraftedCase[] = [];
  for (const [at, { scenario, method, run }] of tests.entries()) {
    const [trial, each] = [trialsOf(scenario, method)[0] as DraftTrial, cases[at] as NamedCase];
    const trace = 'run' in trial ? (await trial.run(run)).trace : undefined;
    // A test passes plain values, so only its branches show.
    if (trace && hasFeatures(trace, each.features.filter(isBranchFeature)))
      passed.push({ ...each, reached: trace.features });
    else
      drop(
        each,
        `its test failed on a fresh plan (${'failure' in trial ? trial.failure : (trace?.fault ?? 'it went another way')})`,
      );
  }
  // Without the cases that failed, the others get another plan.
  return passed.length === cases.length || passed.length === 0
    ? passed
    : passing(passed, workbench, setting, boundary);
}

/** Gives each example a name and its assertions, and keeps those that hold. */
export async function draftCases(
  picked: readonly Picked[],
  tools: Tools,
  setting: Setting,
  boundary: boolean,
): Promise<DraftedCase[]> {
  if (picked.length === 0) return [];
  const observations = await observe(picked, tools);
  const observed = picked.flatMap((each, at) =>
    observations[at] ? [{ ...each, observed: observations[at] }] : [],
  );
  const cases = [...groupBy(observed, ({ scenario }) => scenario).values()].flatMap((own) => {
    const names = caseNames(own);
    const written = new Set(
      own.flatMap((each) => [...each.exploration.written, ...each.observed.writes.keys()]),
    );
    const tables = tablesOf(tools.workbench).filter(({ name }) => written.has(name));
    return own.map((each, at) => ({
      ...each,
      name: names[at] as string,
      tables: tables.map(({ name }) => name),
    }));
  });
  return cases.length === 0 ? [] : passing(cases, tools.workbench, setting, boundary);
}
