import type { Case, Guard, Search, Step } from '../model/case';
import type { Field, Rule } from '../model/domain';
import type { Expr } from '../model/expression';
import type { Check, ForeignKey, Table, Unique } from '../model/schema';

export type Capture = NonNullable<Search['captures']>[number];

/**
 * A part of a step. A `filter` or a `capture` narrows the rows that count toward the search's `least`. The
 * `most` keeps all of the search's conditions, since it would ask for more without one.
 */
export type Condition = { readonly case: Case } & (
  | { readonly kind: 'guard'; readonly step: Guard; readonly test: Expr }
  /** `on` is the alias of the inner join whose condition it is part of. */
  | { readonly kind: 'filter'; readonly step: Search; readonly test: Expr; readonly on?: string }
  | { readonly kind: 'capture'; readonly step: Search; readonly capture: Capture }
  | { readonly kind: 'least' | 'most'; readonly step: Search; readonly count: Search['count'] }
);

/** `min` and `max` bound a value, or the length of a string. */
export type Aspect = 'notNull' | 'min' | 'max' | 'oneOf' | Rule;

export interface FieldRule {
  readonly kind: 'field';
  /** The table of a column, or the case of an input. */
  readonly owner: Table | Case;
  readonly field: Field;
  readonly aspect: Aspect;
}

export type TableRule = { readonly table: Table } & (
  | { readonly kind: 'primaryKey' | 'unique'; readonly key: Unique }
  | { readonly kind: 'foreignKey'; readonly key: ForeignKey }
  | { readonly kind: 'check'; readonly check: Check }
  | { readonly kind: 'kept' }
);

/** One thing that a state and its inputs must meet. Whatever meets some premises meets any fewer of them. */
export type Premise = Condition | FieldRule | TableRule;

export function isCondition(premise: Premise): premise is Condition {
  return 'step' in premise;
}

/** The paths of a flow share their steps, so a step alone does not tell whose conditions these are. */
export function conditionsIn(premises: readonly Premise[], each: Case, step: Step): Condition[] {
  return premises.filter(isCondition).filter((premise) => premise.case === each && premise.step === step);
}

/** The cases that have a condition among the premises. */
export function casesIn(premises: readonly Premise[]): Case[] {
  return [...new Set(premises.filter(isCondition).map((premise) => premise.case))];
}
