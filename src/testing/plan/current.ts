import { isInline, type ScenarioClass } from '../../../decorators/scenario';
import type { Model } from '../../model/case';
import type { Plan } from '../../model/plan';
import { InputError } from '../../model/problem';
import type { ProjectConfig } from '../../project/config';
import { shortPath } from '../../project/files';
import { blockingMigrations } from '../../project/migrations';
import { withProofsRenewed } from '../../project/old-proofs';
import { chooseSettings } from '../../project/settings';
import { staleReasons } from '../../project/up-to-date';
import { abridged } from '../../terminal/output';
import { withLock } from '../lock';
import { warnOnce } from '../warnings';
import { isEdited } from './edits';
import { announceSolving, hasDataSourceFile, solveByCli } from './solve-by-cli';
import type { TestSuite } from './solve-edit';
import { solveHere } from './solve-here';
import { storedPlan } from './stored';
import { recordInline } from './record-inline';
import { isCI } from '../../project/environment';

/** Output of solves that left the plan stale, keyed by the reasons. Prevents a retry for every test. */
const staleSolveOutputs = new Map<string, string>();

/** The configs that this process has run the command for after an edit. If that failed, it would fail again. */
const refreshed = new WeakSet<ProjectConfig>();

/** Whether the plan is yet to be solved for an edit to this scenario. */
export function awaitsSolving(config: ProjectConfig, scenario: ScenarioClass): boolean {
  return (
    !isCI() &&
    !isInline(scenario) &&
    !refreshed.has(config) &&
    hasDataSourceFile(config) &&
    isEdited(config, scenario)
  );
}

/** Solves for an edit without waiting, for a runner that is collecting tests. */
export function refreshNow(config: ProjectConfig, scenario: ScenarioClass): void {
  refreshed.add(config);
  solveByCli(config, () => isEdited(config, scenario));
}

/** Of several workers that wait their turn, only the first finds the scenarios newer than the plan. */
async function refresh(config: ProjectConfig, tests: TestSuite, isRecorded: boolean): Promise<void> {
  const needed = (): boolean => isRecorded || tests.scenarios.some((each) => awaitsSolving(config, each));
  const { solveEdit } = require('./solve-edit') as typeof import('./solve-edit');
  if (await withLock(config.plan, async () => !needed() || solveEdit(config, tests))) return;
  solveByCli(config, needed);
  refreshed.add(config);
}

function reasonsOf(config: ProjectConfig, model: Model, stored = storedPlan(config)): string[] {
  if (!stored) return ['there is no such file'];
  const settings = chooseSettings(config, stored.settings);
  return staleReasons(stored, model, { settings, someCases: true, foreignCompiler: true });
}

/** Returns what to do if the plan is out of date even now. */
async function solveLocally(config: ProjectConfig, model: Model): Promise<string> {
  const needed = (): boolean => reasonsOf(config, model).length > 0;
  if (hasDataSourceFile(config)) {
    // It may have run already for an edited file, but then the database had not had its migrations.
    const output = staleSolveOutputs.get(reasonsOf(config, model).join()) ?? solveByCli(config, needed);
    if (needed()) staleSolveOutputs.set(reasonsOf(config, model).join(), output);
    return (
      `The tests must use the entities and the schema of ${shortPath(config.dataSource)}, and scenarios from ` +
      `${config.scenarios.join(', ')}. Solving said:\n${output}`
    );
  }
  await withLock(config.plan, async () => {
    if (!needed()) return;
    announceSolving(config);
    await solveHere(config, model);
  });
  return 'Delete it, and run the tests again.';
}

/** The stored plan, once it holds for the model's cases. Under CI, or with a migration pending, it is never solved again. */
export async function currentPlan(config: ProjectConfig, tests: TestSuite): Promise<Plan> {
  const { model, dataSource } = tests.suite;
  const pending = await blockingMigrations(dataSource);
  const isEditable = pending.length === 0 && !isCI();
  const isRecorded = isEditable && (await recordInline(config, tests.suite)) && hasDataSourceFile(config);
  if (isRecorded || (isEditable && tests.scenarios.some((each) => awaitsSolving(config, each))))
    await refresh(config, tests, isRecorded);
  const old = storedPlan(config);
  let reasons = reasonsOf(config, model, old && (await withProofsRenewed(old, model)));
  // The plan may well be right, and the database behind.
  if (pending.length > 0 && reasons.length > 0) throw new InputError(pending);
  warnOnce(pending);
  const how = tests.scenarios.some(isInline) ? 'the tests' : '`typeorm-scenarios solve`, or the tests';
  let fix = `Run ${how} outside CI, and commit the plan.`;
  if (reasons.length > 0 && !isCI()) {
    fix = await solveLocally(config, model);
    reasons = reasonsOf(config, model);
  }
  const stored = storedPlan(config);
  if (stored && reasons.length === 0) return stored.plan;
  const cause = `The plan is out of date: ${abridged(reasons, '; ')}.`;
  throw new InputError([{ place: { file: shortPath(config.plan) }, cause, fix }]);
}
