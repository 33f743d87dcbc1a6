import { scaleOf } from '../../model/expression';
import type { Column, ForeignKey, Table } from '../../model/schema';
import { distinct } from './distinct';
import type { Findings } from './findings';
import type { Reading } from './rule-reading';
import type { TableSource } from './sources';

/** A partition's own key binds only some rows, and a key that is not enforced binds none. They are assumed. */
function readKeys({ declared, real, name, asFirstRead }: TableSource): Reading<ForeignKey>[] {
  const place = { path: `${name} in the database` };
  const isLoose = ({ columns }: ForeignKey): boolean =>
    !asFirstRead && (real?.looseKeys ?? []).some((loose) => loose.join() === columns.join());
  const keys = [
    ...(declared?.foreignKeys ?? []).map((rule) => ({ rule, certain: true })),
    ...(real?.foreignKeys ?? []).map(({ columns, table, references, childFilter }) => ({
      rule: { columns, table, references, place },
      certain: childFilter === undefined,
    })),
  ].sort((a, b) => Number(b.certain) - Number(a.certain));
  return distinct(keys, ({ rule: { columns, table, references } }) => [
    columns.map((column, at) => `${column} ${references[at]}`).sort(),
    table,
  ]).map(({ rule, certain }) => ({ rule, certain: certain && !isLoose(rule) }));
}

export function foreignKeysOf(source: TableSource, kind: 'certain' | 'assumed' = 'certain'): ForeignKey[] {
  return readKeys(source).flatMap(({ rule, certain }) => (certain === (kind === 'certain') ? rule : []));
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
  const isSound = ({ columns, table: name, references, place }: ForeignKey): boolean => {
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
  };
  const { assumed } = table;
  return {
    ...table,
    foreignKeys: table.foreignKeys.filter(isSound),
    ...(assumed && { assumed: { ...assumed, foreignKeys: assumed.foreignKeys.filter(isSound) } }),
  };
}
