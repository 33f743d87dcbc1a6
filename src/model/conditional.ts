import { searchesOf, type Case, type Input, type Model } from './case';
import type { Field } from './domain';
import { hintsOf, withoutHints } from './hints';
import { memo } from './memo';
import { columnOf, tableOf, type Schema, type Table } from './schema';

// A validator with a group or a `@ValidateIf` applies to only some objects, and we cannot tell which. States follow
// it where they can, but it proves no case infeasible.

export const isConditional = (field: Field): boolean => hintsOf(field).conditional !== undefined;

function relaxed<Relaxed extends Field>(field: Relaxed): Relaxed {
  const wider = hintsOf(field).conditional?.without();
  return wider ? { ...withoutHints(field), oneOf: undefined, rules: undefined, ...wider } : field;
}

function relaxedTable(table: Table): Table {
  return {
    ...table,
    columns: new Map(Array.from(table.columns, ([name, column]) => [name, relaxed(column)])),
  };
}

/** An input that holds a found row's field may hold whatever that column does. */
function relaxedCase(each: Case, schema: Schema): Case {
  const captured = new Map(
    searchesOf(each.steps).flatMap(({ query, captures = [] }) =>
      captures.flatMap(({ input, column: { alias, column } }) =>
        query.from
          .filter((source) => source.alias === alias)
          .map(({ table }) => [input, columnOf(tableOf(schema, table), column)] as const),
      ),
    ),
  );
  const relaxedInput = (input: Input): Input => {
    const column = captured.get(input.name);
    if (!column || !isConditional(column)) return relaxed(input);
    const { domain, nullable, oneOf, rules } = relaxed(column);
    return { ...input, domain, nullable, oneOf, rules };
  };
  return { ...each, inputs: each.inputs.map(relaxedInput) };
}

export const withoutConditionalValidators = memo((model: Model): Model => ({
  ...model,
  schema: new Map(Array.from(model.schema, ([name, table]) => [name, relaxedTable(table)])),
  cases: model.cases.map((each) => relaxedCase(each, model.schema)),
}));
