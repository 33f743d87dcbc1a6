import { expressionsOf, searchesOf, type Model } from '../model/case';
import type { Field, Value } from '../model/domain';
import { nodes } from '../model/expression';
import type { Setting } from '../model/reading';
import { tableOf } from '../model/schema';
import type { Draft } from './draft';
import { fillInputs, fillTable, type Filling } from './fill';
import { createStreams } from './suggest';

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
   * but get no other new value. Throws an `InputError` for a field that cannot be filled.
   */
  complete(draft: Draft, model: Model, setting: Setting, leave: ReadonlySet<Field>): Draft;
}

/** Throws an `InputError` for a locale that faker lacks. */
export function createValues({ seed = 0, locale = 'en' }: { seed?: number; locale?: string } = {}): Values {
  const streams = createStreams(seed, locale);
  return {
    suggest: (owner, field, index) => streams(owner, field).at(index),
    complete(draft, { schema }, setting) {
      const { settled } = draft;
      const read = new Set(
        draft.cases
          .flatMap((each) => searchesOf(each.case.steps).flatMap(expressionsOf))
          .flatMap((expr) => nodes(expr))
          .flatMap((node) => (node.kind === 'column' ? [node.column] : [])),
      );
      const filling: Filling = { streams, setting, settled, isRead: (_, { name }) => read.has(name) };
      const tables = [...draft.state].map(([name, rows]) => {
        const table = tableOf(schema, name);
        return [name, table.kept ? rows : fillTable(table, rows, filling)] as const;
      });
      const cases = draft.cases.map((each) => ({
        ...each,
        inputs: fillInputs(each.case, each.inputs, streams),
      }));
      return { state: new Map(tables), cases, settled };
    },
  };
}
