import { casesByName, type Model } from './case';
import type { Plain } from './domain';
import type { PlainRow } from './schema';

export type PlainInputs = Readonly<Record<string, Plain>>;

/** Rows by table name. Empty and kept tables are left out; so is a column that takes its computed default. */
export type PlainRows = Readonly<Record<string, readonly PlainRow[]>>;

export interface PlacedCase {
  readonly name: string;
  readonly inputs: PlainInputs;
}

/** A state and the cases that run on it. Its times may be relative: see `plain.ts`. */
export interface Group {
  /** From 1. A group keeps its id while the plan is edited around it. */
  readonly id: number;
  readonly rows: PlainRows;
  readonly cases: readonly PlacedCase[];
}

export interface Unsolved {
  readonly name: string;
  readonly reason: 'infeasible' | 'timeout' | 'unsupported';
  readonly detail: string;
}

/** Starts the `detail` of a case that the solver crashed on. Plans store no other sign of that, so it must not change. */
export const CRASH = 'the solver crashed';

export type Strategy = 'shared' | 'halving' | 'per-case';

/** What `--boundary` achieved. */
export interface Boundaries {
  /** How many counts, edges and near misses hold. */
  readonly met: number;
  /** The others, each with its case's name, its count or condition, and the step that this is part of. */
  readonly givenUp: readonly {
    readonly name: string;
    readonly kind: 'count' | 'edge' | 'near miss';
    readonly of: string;
    readonly step: string;
  }[];
}

/** What a plan's figures rest on, so that an edit need not work them out again. */
export interface Basis {
  /** As many cases as the lower bound, no two of which can share a state. */
  readonly conflictClique: readonly string[];
  /** For each solved case, the rows that it would take alone, at the least. */
  readonly rows: ReadonlyMap<string, number>;
}

export interface Plan {
  readonly groups: readonly Group[];
  readonly unsolved: readonly Unsolved[];
  /** No plan for the solved cases has fewer states. */
  readonly lowerBound: number;
  /** The rows that one state per case would take, at the least. */
  readonly perCaseRows: number;
  /** A limit on real time ended part of the search, so another run may give another plan. */
  readonly cutShort: boolean;
  readonly boundaries?: Boundaries;
  /** Each case's share of `boundaries.met`, if it has any. */
  readonly targetsMet?: ReadonlyMap<string, number>;
  /** Only from the shared strategy. */
  readonly basis?: Basis;
}

export function countRows(group: Pick<Group, 'rows'>): number {
  return Object.values(group.rows).reduce((sum, rows) => sum + rows.length, 0);
}

export function timeoutsIn({ unsolved }: Plan): Unsolved[] {
  return unsolved.filter(({ reason }) => reason === 'timeout');
}

/** What befell the cases that are a `timeout`. The search can end without an answer though no time limit is set. */
export function timeoutCause({ cutShort }: Pick<Plan, 'cutShort'>): string {
  return cutShort ? 'ran out of time' : 'proved too hard';
}

/** What to do about a `timeout`. More time helps only if a limit on time was reached. */
export function timeoutFix({ cutShort }: Pick<Plan, 'cutShort'>): string {
  return cutShort
    ? 'Solve again with a longer --time-limit.'
    : 'Make it easier: narrow the ranges of what it computes with, lower its counts, or split it in two.';
}

/** A flow's path that no state can reach is dead code, not a failure. */
export function isDeadPath({ name, reason }: Unsolved, model: Model): boolean {
  return reason === 'infeasible' && casesByName(model).get(name)?.path !== undefined;
}
