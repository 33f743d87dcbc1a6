import type { Model } from '../model/case';
import type { Field, Value } from '../model/domain';
import type { Setting } from '../model/reading';
import { tableOf } from '../model/schema';
import { rowsOf } from '../model/state';
import type { Draft } from './draft';
import { fillInputs, fillTable } from './fill';
import { FieldUsage } from './field-usage';
import { createStreams } from './suggest';
import { tidy } from './tidy';
import { mapAll } from './unfillable';

export type { Draft } from './draft';

export interface Values {
  /**
   * A believable value that the field can hold, or null if none was found. It depends only on the seed,
   * the locale and these arguments. `owner` is the field's table, or '' for an input.
   */
  suggest(owner: string, field: Field, index: number): Value;
  /**
   * Fills what the draft leaves out, and gives plainer values to solved cells and inputs that do not
   * matter. Every case that held still holds, and rows keep their order. Fields in `leave` may become NULL
   * or, with a name such as `placedAt`, move into the past, but get no other new value.
   * Throws an `InputError` for a field that cannot be filled.
   */
  complete(draft: Draft, model: Model, setting: Setting, leave: ReadonlySet<Field>): Draft;
}

/** Throws an `InputError` for a locale that faker lacks. */
export function createValues({ seed = 0, locale = 'en' }: { seed?: number; locale?: string } = {}): Values {
  const streams = createStreams(seed, locale);
  return {
    suggest: (owner, field, index) => streams(owner, field)(index),
    complete(draft, { schema }, setting, leave) {
      const { settled } = draft;
      const cases = mapAll(draft.cases, ({ case: each, inputs }) => ({
        case: each,
        inputs: fillInputs(each, inputs, streams),
        settled: settled.has(inputs),
      }));
      const tables = [...draft.state.keys()].map((name) => tableOf(schema, name)).filter(({ kept }) => !kept);
      const readers = new FieldUsage(schema, setting.dialect, tables, cases);
      const state = new Map(draft.state);
      const filling = { streams, setting, settled, readers };
      mapAll(tables, (table) => state.set(table.name, fillTable(table, rowsOf(state, table.name), filling)));
      tidy({ draft, state, cases, readers }, schema, setting, streams, leave);
      // The rows were changed in place, and indexes are cached by array.
      for (const { name } of tables) state.set(name, [...rowsOf(state, name)]);
      return { state, cases: cases.map((each) => ({ case: each.case, inputs: each.inputs })), settled };
    },
  };
}
