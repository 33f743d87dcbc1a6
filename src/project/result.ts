import { casesByName, type Model } from '../model/case';
import { atTime } from '../model/clock';
import type { Boundaries, PlacedCase, Plan, PlainRows, Unsolved } from '../model/plan';

/** A plan with everything spelled out, by the database's table and column names. */
export interface Result {
  readonly states: readonly {
    readonly id: number;
    readonly rows: PlainRows;
    readonly cases: readonly PlacedCase[];
  }[];
  readonly unsolved: readonly Unsolved[];
  /** No plan for the solved cases has fewer states. */
  readonly lowerBound: number;
  /** A time limit ended part of the search. */
  readonly cutShort: boolean;
  /** Only with the `boundary` setting. */
  readonly boundaries?: Boundaries;
}

/** Without the inputs that only carry a found row's fields from step to step. */
export function asShown({ name, inputs }: PlacedCase, model: Model): PlacedCase {
  const declared = casesByName(model).get(name)?.inputs;
  const isShown = (key: string): boolean =>
    declared?.some((input) => input.name === key && !input.captured) ?? true;
  const shown = Object.entries(inputs).filter(([key]) => isShown(key));
  return { name, inputs: Object.fromEntries(shown) };
}

export function resultOf({ groups, unsolved, lowerBound, cutShort, boundaries }: Plan, model: Model): Result {
  const now = BigInt(Date.now());
  const states = groups.map((group) => {
    const { id, rows, cases } = atTime(group, model, now);
    return { id, rows, cases: cases.map((each) => asShown(each, model)) };
  });
  return { states, unsolved, lowerBound, cutShort, ...(boundaries && { boundaries }) };
}
