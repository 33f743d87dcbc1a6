import { join } from 'node:path';
import type { Case, Model } from '../model/case';
import { DAY, HOUR, SECOND } from '../model/domain';
import { floorTo } from '../model/plain';
import type { Boundaries, Group, Plan } from '../model/plan';
import { byName } from '../plan/finish';
import { timeLimits, type Solve, type SolveOptions } from '../plan/make-plan';
import { grantPreferences } from '../plan/preferences';
import { grantedIn } from './granted';
import { strengthen, targetsOf, type BoundaryTarget } from './targets';

type BoundaryTargets = ReadonlyMap<Case, readonly BoundaryTarget[]>;

/** The published method fixes the rows that each search hits, which leaves no way to add a search. */
function suits({ kind, step }: BoundaryTarget, { strategy }: SolveOptions): boolean {
  return strategy !== 'halving' || kind === 'count' || step.kind === 'guard';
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

/** The strong groups, and plain ones for the cases that these lack. */
function combine(strong: Plan, plain: Plan, unsteady: ReadonlySet<string>): Group[] {
  const groups = only(strong.groups, (name) => !unsteady.has(name));
  const placed = new Set(groups.flatMap(({ cases }) => cases.map(({ name }) => name)));
  const lastId = Math.max(0, ...groups.map(({ id }) => id));
  const rest = only(plain.groups, (name) => !placed.has(name));
  return [...groups, ...rest.map((group, at) => ({ ...group, id: lastId + at + 1 }))];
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
  const requests = new Map(
    Array.from(targets, ([each, own]) => [
      each,
      {
        preferences: own.filter((target) => !target.hopeless && suits(target, options)),
        withSteps: (chosen: readonly BoundaryTarget[]) => strengthen(each, chosen),
      },
    ]),
  );
  const { cases, cutShort } = await grantPreferences(requests, model, stage(0.5, 'trials'));
  const strong = await solve({ ...model, cases: [...cases.values()] }, stage(1, '.'));

  const groups = combine(strong, plain, unsteadyCases(strong, plain, model, midnight));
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
    cutShort: plain.cutShort || cutShort || strong.cutShort,
    boundaries: account(targets, granted),
    targetsMet: new Map(
      [...granted].flatMap(([{ name }, { length }]) => (length > 0 ? [[name, length]] : [])),
    ),
  };
}
