import type { Model } from '../../model/case';
import type { Plan } from '../../model/plan';
import { InputError } from '../../model/problem';
import type { ProjectConfig } from '../../project/config';
import { shortPath } from '../../project/files';
import { blockingMigrations } from '../../project/migrations';
import { withProofsRenewed } from '../../project/old-proofs';
import { chooseSettings } from '../../project/settings';
import { staleReasons } from '../../project/up-to-date';
import type { Suite } from '../../read/suite';
import { abridged, say } from '../../report/terminal';
import { withLock } from '../lock';
import { warnOnce } from '../warnings';
import { hasDataSourceFile, solveByCli } from './solve-by-cli';
import { solveHere } from './solve-here';
import { isCI, storedPlan } from './stored';

/** Output of solves that left the plan stale, keyed by the reasons. Prevents a retry for every test. */
const staleSolveOutputs = new Map<string, string>();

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
    say(`Bringing ${shortPath(config.plan)} up to date.`);
    await solveHere(config, model);
  });
  return 'Delete it, and run the tests again.';
}

/** The stored plan, once it holds for the model's cases. Under CI, or with a migration pending, it is never solved again. */
export async function currentPlan(config: ProjectConfig, { model, dataSource }: Suite): Promise<Plan> {
  const old = storedPlan(config);
  let reasons = reasonsOf(config, model, old && (await withProofsRenewed(old, model)));
  const pending = await blockingMigrations(dataSource);
  // The plan may well be right, and the database behind.
  if (pending.length > 0 && reasons.length > 0) throw new InputError(pending);
  warnOnce(pending);
  let fix = 'Run `typeorm-scenarios solve`, or the tests outside CI, and commit the plan.';
  if (reasons.length > 0 && !isCI()) {
    fix = await solveLocally(config, model);
    reasons = reasonsOf(config, model);
  }
  const stored = storedPlan(config);
  if (stored && reasons.length === 0) return stored.plan;
  const cause = `The plan is out of date: ${abridged(reasons, '; ')}.`;
  throw new InputError([{ place: { file: shortPath(config.plan) }, cause, fix }]);
}
