import { titleOf, type ScenarioClass } from '../../../decorators/scenario';
import type { Model } from '../../model/case';
import { livingCases } from '../../project/inline-cases';
import { entityOptionsOf, type ProjectConfig } from '../../project/config';
import { crashesIn } from '../../project/ensure-plan';
import { shortPath } from '../../project/files';
import { withProofsRenewed } from '../../project/old-proofs';
import { writePlanFile, type StoredPlan } from '../../project/plan-file';
import { chooseSettings } from '../../project/settings';
import { configuredFiles, isModelFile } from '../../project/sources';
import { absentCases, changedCases, staleReasons, startingPoint, toStore } from '../../project/up-to-date';
import { readSuite, type Suite } from '../../read/suite';
import { areTimersFake } from '../fake-timers';
import { loadAllScenarios, type Importer } from './all-scenarios';
import { datePlan, isEdited } from './edits';
import { announceSolving } from './solve-by-cli';
import { solveModel } from './solve-here';
import { storedPlan } from './stored';

/** What a test process has read. */
export interface TestSuite {
  readonly suite: Suite;
  readonly scenarios: readonly ScenarioClass[];
  readonly importer: Importer | undefined;
}

/**
 * Whether the plan differs from the model only in the cases whose names start with these. Any other difference may come
 * from the tests' own setup, such as a mock or other entities, and must not reach the plan.
 */
function differsOnlyIn(prefixes: readonly string[], stored: StoredPlan, model: Model): boolean {
  const isOfEdited = (name: string): boolean => prefixes.some((prefix) => name.startsWith(prefix));
  return (
    stored.fingerprint.dialect === model.dialect?.name &&
    [...changedCases(stored, model), ...absentCases(stored, model)].every(isOfEdited)
  );
}

async function update(
  config: ProjectConfig,
  { suite, scenarios: used, importer }: TestSuite,
): Promise<boolean> {
  const old = storedPlan(config);
  if (!old || areTimersFake()) return false;
  const settings = chooseSettings(config, old.settings);
  const comparison = { settings, foreignCompiler: true };
  if (staleReasons(old, { ...suite.model, cases: [] }, { ...comparison, someCases: true }).length > 0)
    return false;

  // New rows must suit the cases of the other test files too.
  const { dataSource, entities } = suite;
  const files = configuredFiles(config);
  const modules = files.filter((file) => !isModelFile(file));
  const scenarios = await loadAllScenarios(modules, used, dataSource, importer);
  if (!scenarios) return false;
  const modelFiles = files.filter(isModelFile).map(shortPath);
  const inline = livingCases(config, old.inline);
  const { model } = await readSuite({
    dataSource,
    entities,
    scenarios,
    modelFiles,
    inline,
    ...entityOptionsOf(config),
  });
  const stored = await withProofsRenewed(old, model);
  const edited = scenarios.filter((each) => isEdited(config, each)).map((each) => titleOf(each, ''));
  if (!differsOnlyIn([...edited, ...inline.map(({ title }) => title)], stored, model)) return false;

  if (staleReasons(stored, model, comparison).length + crashesIn(stored.plan).length > 0) {
    announceSolving(config);
    const plan = await solveModel(config, model, settings, startingPoint(stored, model, settings, false));
    const solved = toStore(plan, model, settings, stored);
    // The runner's compiler gives generators another source than the command's, so their digests stay as they were.
    const fingerprint = { ...solved.fingerprint, generators: stored.fingerprint.generators };
    writePlanFile(config.plan, { ...solved, fingerprint });
  }
  datePlan(config);
  return true;
}

/**
 * Brings the plan up to date after an edit to scenarios, in the test process, which has the application loaded and
 * connected already. Returns false if that is left to the command, which also reports any mistake in the project.
 */
export function solveEdit(config: ProjectConfig, tests: TestSuite): Promise<boolean> {
  return update(config, tests).catch(() => false);
}
