import { scaleOf } from '../../model/expression';
import type { Column, ForeignKey, Table } from '../../model/schema';
import { distinct } from './distinct';
import type { Findings } from './findings';
import { wholeTableKeys, type TableSource } from './sources';

export function foreignKeysOf({ declared, real, name }: TableSource): ForeignKey[] {
  const place = { path: `${name} in the database` };
  const keys = [...(declared?.foreignKeys ?? []), ...wholeTableKeys(real).map((key) => ({ ...key, place }))];
  return distinct(keys, ({ columns, table, references }) => [
    columns.map((column, at) => `${column} ${references[at]}`).sort(),
    table,
  ]);
}

function areAlike(own: Column | undefined, referred: Column | undefined): boolean {
  return (
    !!own && own.domain.kind === referred?.domain.kind && scaleOf(own.domain) === scaleOf(referred.domain)
  );
}

/** The table without the keys whose parent we cannot see, or whose columns are of another type than the parent's. */
export function withSoundKeys(
  table: Table,
  parentOf: (name: string) => Table | undefined,
  { warnings }: Findings,
): Table {
  const foreignKeys = table.foreignKeys.filter(({ columns, table: name, references, place }) => {
    const parent = parentOf(name);
    const sound = columns.every((column, at) =>
      areAlike(table.columns.get(column), parent?.columns.get(references[at] ?? '')),
    );
    const why = parent ? 'the columns differ in type' : 'that table cannot be read';
    if (!sound)
      warnings.push({
        place,
        cause: `The reference from ${table.name} (${columns.join(', ')}) to ${name} is not modelled: ${why}`,
      });
    return sound;
  });
  return { ...table, foreignKeys };
}
