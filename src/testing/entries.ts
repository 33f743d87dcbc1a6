import { declaredMethods, isInline, titleOf, type ScenarioClass } from '../../decorators/scenario';
import type { Plan } from '../model/plan';
import type { ProjectConfig } from '../project/config';
import { pathNames } from '../read/scenarios/path-names';
import type { Suite } from '../read/suite';
import { awaitsSolving, refreshNow } from './plan/current';
import { isOnThisShard, isSharded } from './plan/shard';
import { isEdited } from './plan/edits';
import { placementsOf, storedPlan, type Placement } from './plan/stored';
import type { Case } from '../model/case';
import { isCI } from '../project/environment';

/** A test as it is registered, from the stored plan, before the scenarios have been read. */
export interface TestEntry {
  readonly scenario: ScenarioClass;
  readonly method: string;
  /** The name of its case; for a flow whose paths are not known yet, of the flow. */
  readonly name: string;
  readonly group: number | undefined;
  readonly skipped: 'dead path' | 'another shard' | undefined;
  /** For a flow's first test: the paths that have a test. It runs any others that turn up. */
  readonly registered?: ReadonlySet<string>;
}

function isDead(placement: Placement | undefined): boolean {
  return placement !== undefined && 'unsolved' in placement && placement.unsolved.reason === 'infeasible';
}

function pathsIn(plan: Plan | undefined, flow: string): string[] {
  const names = plan ? [...placementsOf(plan).keys()] : [];
  return names.filter((name) => name === flow || name.startsWith(`${flow}/`)).sort();
}

/**
 * Runners want a flow's paths before any hook has opened the database. They come from the plan, or after an edit
 * from the flow itself, so that solving can wait for a hook. Where neither will do, the plan is solved first.
 */
function pathsToRegister(
  config: ProjectConfig,
  scenario: ScenarioClass,
  method: string,
  whole: string,
): string[] {
  const own = isInline(scenario) ? pathNames(scenario, method) : undefined;
  if (own) return own.sort();
  if (awaitsSolving(config, scenario)) {
    // A shard is chosen by the groups of the new plan.
    const paths = storedPlan(config) && !isSharded() ? pathNames(scenario, method) : undefined;
    if (paths) return paths.sort();
    refreshNow(config, scenario);
  }
  return pathsIn(storedPlan(config)?.plan, whole);
}

export function entriesOf(config: ProjectConfig, scenario: ScenarioClass, method: string): TestEntry[] {
  const whole = titleOf(scenario, method);
  const paths = pathsToRegister(config, scenario, method, whole);
  const isFlow = isInline(scenario)
    ? paths.join() !== whole
    : declaredMethods(scenario).some(({ name, kind }) => name === method && kind === 'flow');
  const plan = storedPlan(config)?.plan;
  // An inline case may have been edited since a path of it was found dead.
  const mayBeDead = isFlow && !(isInline(scenario) && !isCI() && isEdited(config, scenario));
  const placementOf = (name: string): Placement | undefined => plan && placementsOf(plan).get(name);
  const entryOf = (name: string): TestEntry => {
    const placement = placementOf(name);
    const group = placement && 'group' in placement ? placement.group : undefined;
    const elsewhere = isOnThisShard(plan, group) ? undefined : 'another shard';
    return {
      scenario,
      method,
      name,
      group: group?.id,
      skipped: mayBeDead && isDead(placement) ? 'dead path' : elsewhere,
    };
  };
  if (!isFlow) return [entryOf(whole)];
  const dead = paths.filter((name) => mayBeDead && isDead(placementOf(name)));
  const live = paths.filter((name) => !mayBeDead || !isDead(placementOf(name)));
  const [first = whole, ...others] = live;
  return [{ ...entryOf(first), registered: new Set(live) }, ...[...others, ...dead].map(entryOf)];
}

/** The cases that the test runs: its own, unless the plan has changed under it. */
export function casesOf({ scenario, method, name, registered }: TestEntry, suite: Suite, plan: Plan): Case[] {
  return suite.casesOf(scenario, method).filter((each) => {
    if (!each.path) return true;
    if (isDead(placementsOf(plan).get(each.name))) return false;
    return each.name === name || (registered !== undefined && !registered.has(each.name));
  });
}
