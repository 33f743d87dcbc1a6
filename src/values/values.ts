import type { Model } from '../model/case';
import type { Field } from '../model/domain';
import type { Setting } from '../model/reading';
import { tableOf } from '../model/schema';
import { rowsOf } from '../model/state';
import { Dependencies } from './dependencies';
import { Editor } from './editor';
import { fillInputs, fillTable } from './fill';
import { improve } from './improve';
import type { UnfilledState } from './unfilled';
import { createSuggest, type Suggest } from './suggest';
import { mapAll } from './unfillable';

export interface Values {
  readonly suggest: Suggest;
  /**
   * Fills in what the planner left out, and then replaces its arbitrary values with more natural ones. Every case
   * that held still holds, and rows keep their order. Fields in `pinned` may become NULL or, with a name such as
   * `placedAt`, move into the past, but get no other new value. Running out of time stops only the replacing.
   * Throws an `InputError` for a field that cannot be filled.
   */
  complete(
    partial: UnfilledState,
    model: Model,
    setting: Setting,
    pinned: ReadonlySet<Field>,
    isOutOfTime?: () => boolean,
  ): UnfilledState;
}

/** Throws an `InputError` for a locale that Faker lacks. */
export function createValues({ seed = 0, locale = 'en' }: { seed?: number; locale?: string } = {}): Values {
  const suggest = createSuggest(seed, locale);
  return {
    suggest,
    complete(partial, { schema }, setting, pinned, isOutOfTime = () => false) {
      const { settled } = partial;
      const cases = mapAll(partial.cases, ({ case: each, inputs }) => ({
        case: each,
        inputs: fillInputs(each, inputs, suggest),
        settled: settled.has(inputs),
      }));
      const tables = [...partial.state.keys()]
        .map((name) => tableOf(schema, name))
        .filter(({ kept }) => !kept);
      const dependencies = new Dependencies(schema, setting, tables, cases);
      const state = new Map(partial.state);
      const filled = mapAll(tables, (table) => {
        const rows = [...rowsOf(state, table.name)];
        const open = fillTable(table, rows, settled, { suggest, setting, dependencies });
        for (const { index, cells } of open) rows[index] = cells;
        state.set(table.name, rows);
        return { table, rows: open };
      });
      const editor = new Editor(state, setting, dependencies, pinned, isOutOfTime);
      improve(filled, cases, schema, editor, suggest);
      return { state: editor.result(), cases, settled };
    },
  };
}
