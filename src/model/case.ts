import type { Field, Plain, Value } from './domain';
import {
  children,
  hasSubquery,
  isSubquery,
  queriesIn,
  type Subquery,
  type ColumnRef,
  type Comparison,
  type Expr,
} from './expression';
import { memo } from './memo';
import type { Place, Problem } from './problem';
import { clausesOf, mapClauses, type Query, type Source } from './query';
import type { Schema } from './schema';
import type { Semantics } from './semantics';
import type { SortKey } from './order';

/** A list is a fixed number of inputs, named `ids[0]`, `ids[1]` and so on. */
export interface Input extends Field {
  /** It holds a field of a found row (see `Search.captures`), and is not shown as the test's input. */
  readonly captured?: boolean;
}

/** Plain data, of which a plan can hold a digest. */
export type Hashable =
  | undefined
  | Plain
  | bigint
  | readonly Hashable[]
  | { readonly [key: string]: Hashable };

interface Origin {
  /** The step as users would recognise it. */
  readonly text: string;
  /** What the user wrote, which is the same on every dialect. Absent for a step that we added. */
  readonly written?: Hashable;
  /** It only keeps states clear of what databases disagree on, so nothing may be proved from it. */
  readonly isProviso?: boolean;
  readonly place?: Place;
}

export interface Guard extends Origin {
  readonly kind: 'guard';
  readonly condition: Expr;
}

/** A value that a scenario gives a row with `set`. */
export interface SetValue {
  readonly column: ColumnRef;
  readonly value: Value;
  /** It differs from run to run, as a salted hash does, so whatever a stored plan holds is right too. */
  readonly varies?: boolean;
}

export interface Search extends Origin {
  readonly kind: 'search';
  readonly query: Query;
  /** `value` is a number that may depend on inputs. */
  readonly count: { readonly op: Comparison; readonly value: Expr };
  /** One of the hits has these inputs' values in these columns. This is how a found row feeds later steps. */
  readonly captures?: readonly { readonly input: string; readonly column: ColumnRef }[];
  /** The hits that the count requires hold these values. Any other hit need not. */
  readonly set?: readonly SetValue[];
  /** For a list whose order the test depends on: its keys, its first table's primary key, and the position of its first row. */
  readonly order?: { readonly keys: readonly SortKey[]; readonly id: ColumnRef; readonly position: number };
  /** Whether a scenario finds a row by it, or counts rows. Absent in a model file, and for a step that we added. */
  readonly purpose?: 'find' | 'count';
}

export type Step = Guard | Search;

export interface Case {
  readonly name: string;
  readonly inputs: readonly Input[];
  readonly steps: readonly Step[];
  /** For a path through a flow: the flow, and a label for each branch taken. */
  readonly path?: { readonly flow: string; readonly branches: readonly string[] };
  /** What its method returns on this path, as it would be typed. */
  readonly outcome?: string;
  /** Its inputs and steps as the first release typed them. Plans from that release hold digests of these. */
  readonly asFirstRead?: () => Pick<Case, 'inputs' | 'steps'> | undefined;
  /** Why the case cannot be solved as written. Its steps are then incomplete. */
  readonly unsupported?: Problem;
  readonly place?: Place;
}

export interface Model {
  readonly schema: Schema;
  readonly cases: readonly Case[];
  /** Absent for a model file with tables of its own. */
  readonly dialect?: Semantics;
}

export function searchesOf(steps: readonly Step[]): Search[] {
  return steps.filter((step) => step.kind === 'search');
}

export function expressionsOf(step: Step): Expr[] {
  switch (step.kind) {
    case 'guard':
      return [step.condition];
    case 'search':
      return [...clausesOf(step.query), step.count.value];
  }
}

/** The step with each of `expressionsOf` changed. */
export function mapExpressions(step: Step, change: (expr: Expr) => Expr): Step {
  switch (step.kind) {
    case 'guard':
      return { ...step, condition: change(step.condition) };
    case 'search': {
      const count = { ...step.count, value: change(step.count.value) };
      return { ...step, query: mapClauses(step.query, (clause) => change(clause)), count };
    }
  }
}

/** The step's own query and its subqueries. */
const queriesOfStep: (step: Step) => readonly Query[] = memo((step) => [
  ...(step.kind === 'search' ? [step.query] : []),
  ...expressionsOf(step).flatMap(queriesIn),
]);

/** The step's subqueries that are inside no other. */
export function subqueriesOf(step: Step): Subquery[] {
  const outermost = (expr: Expr): Subquery[] =>
    isSubquery(expr) ? [expr] : children(expr).flatMap(outermost);
  return expressionsOf(step).flatMap(outermost);
}

/** The sources of the step and of its subqueries, by alias. */
export const sourcesOf: (step: Step) => ReadonlyMap<string, Source> = memo(
  (step) => new Map(queriesOfStep(step).flatMap(({ from }) => from.map((source) => [source.alias, source]))),
);

/** Whether one joined row is not enough to tell a hit: the step has a subquery, or groups its rows. */
export const isNested: (step: Step) => boolean = memo(
  (step) => (step.kind === 'search' && !!step.query.group) || expressionsOf(step).some(hasSubquery),
);

/** The search with some parts of its query replaced. */
export function withQuery(search: Search, parts: Partial<Query>): Search {
  return { ...search, query: { ...search.query, ...parts } };
}

export const casesByName: (model: Model) => ReadonlyMap<string, Case> = memo(
  (model) => new Map(model.cases.map((each) => [each.name, each])),
);
