import type { Case, Input } from '../model/case';
import type { Field } from '../model/domain';
import { InputError } from '../model/problem';
import type { Column, Table } from '../model/schema';

function obstacle({ domain, rules = [] }: Field): string {
  if (rules.length > 0)
    return `no value was found that passes ${rules.map(({ name }) => name).join(' and ')}`;
  return domain.kind === 'opaque' ? `no value is known for the type ${domain.type}` : 'its range is empty';
}

export function unfillableColumn(table: Table, column: Column, why = obstacle(column)): InputError {
  const fix = column.generate
    ? 'Make its generator return values that the column can hold.'
    : `Give it a generator: @Fill(({ faker, index }) => ...) on its property, or in the config file ` +
      `columns: { ${JSON.stringify(`${table.name}.${column.name}`)}: { generate: ({ faker, index }) => ... } }.`;
  const cause = `Cannot fill ${table.name}.${column.name}: ${why}.`;
  return new InputError([{ place: column.place ?? table.place, cause, fix }]);
}

export function unfillableInput(each: Case, input: Input): InputError {
  return new InputError([
    {
      place: input.place ?? each.place,
      cause: `Cannot fill the input ${input.name} of ${each.name}: ${obstacle(input)}.`,
      fix: 'Give it a value with a guard, or list its values with @IsIn.',
    },
  ]);
}
