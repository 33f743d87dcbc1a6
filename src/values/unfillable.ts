import type { Case, Input } from '../model/case';
import type { Field } from '../model/domain';
import { InputError, type Problem } from '../model/problem';
import type { Column, Table } from '../model/schema';

function obstacle({ domain, rules = [] }: Field): string {
  if (rules.length > 0)
    return `no value was found that passes ${rules.map(({ name }) => name).join(' and ')}`;
  return domain.kind === 'opaque' ? `no value is known for the type ${domain.type}` : 'its range is empty';
}

export function unfillableColumn(table: Table, column: Column, why = obstacle(column)): InputError {
  const name = `${table.name}.${column.name}`;
  const fix = column.generate
    ? 'Make its generator return such values.'
    : 'Give it a generator: @Generate(({ faker, index }) => ...) on its property, or in the config file ' +
      `columns: { ${JSON.stringify(name)}: { generate: ({ faker, index }) => ... } }.`;
  return new InputError([{ place: column.place ?? table.place, cause: `Cannot fill ${name}: ${why}.`, fix }]);
}

export function unfillableInput(each: Case, input: Input): InputError {
  return new InputError([
    {
      place: input.place ?? each.place,
      cause: `Cannot fill the input ${input.name}: ${obstacle(input)}.`,
      fix: 'List its values with @IsIn, or give it one with a guard.',
    },
  ]);
}

/** Like `map`, but goes on after an `InputError`, and then throws one with the problems of all. */
export function mapAll<Item, Result>(items: readonly Item[], work: (item: Item) => Result): Result[] {
  const problems: Problem[] = [];
  const results = items.flatMap((item) => {
    try {
      return [work(item)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(problems);
  return results;
}
