import { CRASH, type Plan } from '../model/plan';
import { abridged, counted, say, withProgress } from '../terminal/output';
import { shortPath } from './files';
import { withProofsRenewed } from './old-proofs';
import { readPlanFile, writePlanFile, type StoredPlan } from './plan-file';
import type { Project } from './project';
import { chooseSettings, type PlanSettings } from './settings';
import { absentCases, planFor, staleReasons, startingPoint, toStore } from './up-to-date';
import { snapshotFile } from './write-file';
import { fromRoot } from './inline-cases';

/** What a command line says about solving. */
export interface SolverFlags extends Partial<PlanSettings> {
  readonly jobs?: number;
  /** In seconds, from the start of the process. */
  readonly timeLimit?: number;
  readonly construct?: boolean;
  readonly emitMzn?: string;
  readonly minizinc?: string;
  readonly solver?: string;
}

/** Runs the solver, which is loaded only now. The old plan's rows are kept wherever they still hold. */
export function solveProject(
  { model, config }: Project,
  flags: SolverFlags,
  settings: PlanSettings,
  old?: StoredPlan,
): Promise<Plan> {
  const { solve } = require('../solve/solve') as typeof import('../solve/solve');
  const {
    construct,
    emitMzn,
    minizinc,
    solver,
    jobs = config.jobs,
    timeLimit: seconds = config.timeLimit,
  } = flags;
  const timeLimit =
    seconds === undefined ? undefined : Math.max(1, Math.round((seconds - process.uptime()) * 1000));
  return withProgress('Solving cases', model.cases.length, (onProgress) =>
    solve(model, {
      ...settings,
      ...startingPoint(old, model, settings),
      jobs,
      timeLimit,
      construct,
      emitMzn,
      minizinc,
      solver,
      onProgress,
    }),
  );
}

/** Writes the plan, and names the cases that the old one had and this one lacks. */
export function savePlan(
  { model, config, inline }: Project,
  plan: Plan,
  settings: PlanSettings,
  old?: StoredPlan,
  { fresh = false } = {},
): void {
  writePlanFile(config.plan, {
    ...toStore(plan, model, settings, fresh ? undefined : old),
    inline: fromRoot(config, inline),
  });
  const removed = old ? absentCases(old, model) : [];
  if (removed.length > 0)
    say(`Removed ${counted(removed.length, 'case')} from the plan: ${abridged(removed)}.`);
  say(`Wrote ${shortPath(config.plan)}.`);
}

export function sayOutOfDate({ config }: Project, reasons: readonly string[]): void {
  say(`${shortPath(config.plan)} is out of date: ${abridged(reasons, '; ')}.`);
}

/** A crash says nothing about a case, so a plan that records one is worth solving again. */
export function crashesIn({ unsolved }: Plan): string[] {
  const count = unsolved.filter(({ detail }) => detail.startsWith(CRASH)).length;
  return count > 0 ? [`the solver crashed on ${counted(count, 'case')}`] : [];
}

/** Stores a plan in one step, or throws and changes nothing. If it wrote the file, it returns how to undo that. */
type SavePlan = () => (() => void) | undefined;

/**
 * The plan of the project's cases, solved again if it is out of date, and a way to store it. It keeps the
 * stored plan's settings unless the flags or the config give others, and never drops the cases of other files.
 */
export async function loadOrSolvePlan(
  project: Project,
  flags: SolverFlags,
): Promise<{ plan: Plan; save: SavePlan }> {
  const { model, config, coverage } = project;
  const stored = readPlanFile(config.plan);
  const settings = chooseSettings(flags, config, stored?.settings);
  const someCases = stored !== undefined && coverage !== 'all' && absentCases(stored, model).length > 0;
  if (stored) {
    const reasons = [
      ...staleReasons(await withProofsRenewed(stored, model), model, { settings, someCases }),
      ...crashesIn(planFor(stored.plan, model)),
    ];
    if (reasons.length === 0) return { plan: planFor(stored.plan, model), save: () => undefined };
    sayOutOfDate(project, reasons);
  }
  const plan = await solveProject(project, flags, settings, stored);
  const save: SavePlan = () => {
    if (someCases) {
      say(`${shortPath(config.plan)} holds other cases too, so it is left as it is.`);
      return undefined;
    }
    const restore = snapshotFile(config.plan, 'the old plan back');
    savePlan(project, plan, settings, stored);
    return () => {
      restore();
      say(`${stored ? 'Restored' : 'Removed'} ${shortPath(config.plan)}.`);
    };
  };
  return { plan, save };
}

/** The plan of `loadOrSolvePlan`, stored. */
export async function ensurePlan(project: Project, flags: SolverFlags): Promise<Plan> {
  const { plan, save } = await loadOrSolvePlan(project, flags);
  save();
  return plan;
}
