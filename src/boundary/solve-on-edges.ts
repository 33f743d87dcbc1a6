import { join } from 'node:path';
import { isNested, type Case, type Model } from '../model/case';
import { DAY, HOUR, SECOND } from '../model/domain';
import { floorTo } from '../model/plain';
import type { Boundaries, Group, Plan } from '../model/plan';
import { byName } from '../plan/finish';
import { timeLimits, type Solve, type SolveOptions } from '../plan/make-plan';
import { grantPreferences } from '../plan/preferences';
import { grantedIn } from './granted';
import { isGlobal, strengthen, targetsOf, type BoundaryTarget } from './targets';

type BoundaryTargets = ReadonlyMap<Case, readonly BoundaryTarget[]>;

/** How many times the states of a plain plan a strong one may have. */
const MOST_GROWTH = 3;

/** The published method fixes the rows that each search hits, which leaves no way to add a search. */
function suits({ kind, step }: BoundaryTarget, { strategy }: SolveOptions): boolean {
  return strategy !== 'halving' || kind === 'count' || (step.kind === 'guard' && !isNested(step));
}

function only(groups: readonly Group[], keeps: (name: string) => boolean): Group[] {
  return groups
    .map((group) => ({ ...group, cases: group.cases.filter(({ name }) => keeps(name)) }))
    .filter(({ cases }) => cases.length > 0);
}

/** The cases that hold in `plain` and not in `strong` at either end of the day, where an edge is crossed first. */
function unsteadyCases(strong: Plan, plain: Plan, model: Model, midnight: bigint): Set<string> {
  const lost = [midnight, midnight + DAY - SECOND].flatMap((now) => {
    const holding = grantedIn(strong.groups, new Map(), model, now);
    return [...grantedIn(plain.groups, new Map(), model, now).keys()].filter((each) => !holding.has(each));
  });
  return new Set(lost.map(({ name }) => name));
}

/** The strong groups, and plain ones for the cases that these lack. The smallest strong ones go while there are too many. */
function combine(strong: Plan, plain: Plan, unsteady: ReadonlySet<string>, mostStates: number): Group[] {
  const groups = only(strong.groups, (name) => !unsteady.has(name));
  for (;;) {
    const placed = new Set(groups.flatMap(({ cases }) => cases.map(({ name }) => name)));
    const rest = only(plain.groups, (name) => !placed.has(name));
    const lastId = Math.max(0, ...groups.map(({ id }) => id));
    if (groups.length + rest.length <= mostStates)
      return [...groups, ...rest.map((group, at) => ({ ...group, id: lastId + at + 1 }))];
    const fewest = Math.min(...groups.map(({ cases }) => cases.length));
    groups.splice(
      groups.findLastIndex(({ cases }) => cases.length === fewest),
      1,
    );
  }
}

function account(targets: BoundaryTargets, granted: BoundaryTargets): Boundaries {
  const givenUp = [...targets].flatMap(([each, own]) =>
    own
      .filter((target) => !granted.get(each)?.includes(target))
      .map(({ kind, subject, step }) => ({ name: each.name, kind, of: subject, step: step.text })),
  );
  return { met: [...granted.values()].flat().length, givenUp: givenUp.sort(byName) };
}

/**
 * A plan with counts and values on their edges, and with near misses. The plain plan comes first: it says
 * which cases have a state, gives the lower bound, and takes any case that the strong one loses.
 */
export async function solveOnEdges(model: Model, options: SolveOptions, solve: Solve): Promise<Plan> {
  const { emitMzn } = options;
  const timeLeft = timeLimits(options);
  const midnight = floorTo(options.now ?? BigInt(Date.now()), DAY);
  const now = midnight + 12n * HOUR;
  const stage = (shareOfTimeLeft: number, folder: string): SolveOptions => ({
    ...options,
    now,
    boundary: false,
    edited: undefined,
    timeLimit: timeLeft(shareOfTimeLeft),
    emitMzn: emitMzn && join(emitMzn, folder),
  });

  const plain = await solve(model, stage(1, 'plain'));
  const unsolved = new Set(plain.unsolved.map(({ name }) => name));
  const targets: BoundaryTargets = new Map(
    model.cases
      .filter(({ name }) => !unsolved.has(name))
      .map((each) => [each, targetsOf(each, model.schema)]),
  );
  let cutShort = plain.cutShort;
  const solveStrong = async (wants: (target: BoundaryTarget) => boolean): Promise<Plan> => {
    const requests = Array.from(targets, ([each, own]) => {
      const preferences = own.filter((target) => !target.hopeless && suits(target, options) && wants(target));
      return [
        each,
        { preferences, withSteps: (chosen: readonly BoundaryTarget[]) => strengthen(each, chosen) },
      ] as const;
    });
    const trials = await grantPreferences(new Map(requests), model, stage(0.5, 'trials'));
    const plan = await solve(
      { ...model, cases: [...trials.cases.values()] },
      { ...stage(1, '.'), minimizes: false },
    );
    cutShort ||= trials.cutShort || plan.cutShort;
    return plan;
  };
  const isShared = (options.strategy ?? 'shared') === 'shared';
  // A plain plan that starts from a stored strong one keeps its states, so they are no measure.
  const mostStates = isShared
    ? Math.max(plain.groups.length, MOST_GROWTH * (options.previous ? plain.lowerBound : plain.groups.length))
    : Infinity;
  let strong = await solveStrong(() => true);
  // An exact count of a whole table's rows is what keeps most cases apart.
  if (strong.groups.length > mostStates)
    strong = await solveStrong(({ kind, step }) => kind !== 'count' || !isGlobal(step));

  const groups = combine(strong, plain, unsteadyCases(strong, plain, model, midnight), mostStates);
  const granted = grantedIn(groups, targets, model, now);
  const basis = plain.basis && {
    ...plain.basis,
    rows: new Map([...plain.basis.rows, ...(strong.basis?.rows ?? [])]),
  };
  return {
    groups,
    unsolved: plain.unsolved,
    lowerBound: plain.lowerBound,
    perCaseRows: basis
      ? [...basis.rows.values()].reduce((sum, rows) => sum + rows, 0)
      : Math.max(plain.perCaseRows, strong.perCaseRows),
    ...(basis && { basis }),
    cutShort,
    boundaries: account(targets, granted),
    targetsMet: new Map(
      [...granted].flatMap(([{ name }, { length }]) => (length > 0 ? [[name, length]] : [])),
    ),
  };
}
