import { isDeepStrictEqual } from 'node:util';
import { casesByName, type Model } from '../../model/case';
import type { Plan } from '../../model/plan';
import type { ProjectConfig } from '../../project/config';
import { writePlanFile, type StoredPlan } from '../../project/plan-file';
import { chooseSettings, type PlanSettings } from '../../project/settings';
import { planFor, staleReasons, startingPoint, toStore } from '../../project/up-to-date';
import { storedPlan } from './stored';

/** Adds the cases of other test files, in the groups that they had. */
function withOthers(solved: StoredPlan, old: StoredPlan, model: Model): StoredPlan {
  const isOther = ({ name }: { name: string }): boolean => !casesByName(model).has(name);
  const groups = new Map(solved.plan.groups.map((group) => [group.id, group]));
  let lastId = Math.max(0, ...groups.keys(), ...old.plan.groups.map(({ id }) => id));
  for (const { id, rows, cases } of old.plan.groups) {
    const others = cases.filter(isOther);
    if (others.length === 0) continue;
    const ours = groups.get(id);
    const shared = !ours || isDeepStrictEqual(ours.rows, rows);
    const group = {
      id: shared ? id : ++lastId,
      rows,
      cases: [...others, ...(shared ? (ours?.cases ?? []) : [])],
    };
    groups.set(group.id, group);
  }
  const unsolved = [...solved.plan.unsolved, ...old.plan.unsolved.filter(isOther)];
  const { fingerprint } = solved;
  return {
    settings: solved.settings,
    inline: solved.inline,
    plan: { ...solved.plan, groups: [...groups.values()], unsolved },
    fingerprint: {
      ...fingerprint,
      cases: new Map([...old.fingerprint.cases, ...fingerprint.cases]),
      unsolved: new Map([...old.fingerprint.unsolved, ...fingerprint.unsolved]),
    },
  };
}

/** Runs the planner, which is loaded only now. */
export function solveModel(
  config: ProjectConfig,
  model: Model,
  settings: PlanSettings,
  start: ReturnType<typeof startingPoint>,
): Promise<Plan> {
  const { solve } = require('../../solve/solve') as typeof import('../../solve/solve');
  const timeLimit = config.timeLimit === undefined ? undefined : config.timeLimit * 1000;
  return solve(model, { ...settings, ...start, jobs: config.jobs, timeLimit });
}

/** For a project that has a DataSource object and no file for the command to load it from. */
export async function solveHere(config: ProjectConfig, model: Model): Promise<void> {
  const old = storedPlan(config);
  const settings = chooseSettings(config, old?.settings);
  const { previous, changed } = startingPoint(old, model, settings);
  const start = { previous: previous && planFor(previous, model), changed };
  const solved = toStore(await solveModel(config, model, settings, start), model, settings, old);
  const comparison = { settings, someCases: true, foreignCompiler: true };
  const othersHold = old && staleReasons(old, { ...model, cases: [] }, comparison).length === 0;
  writePlanFile(config.plan, othersHold ? withOthers(solved, old, model) : solved);
}
