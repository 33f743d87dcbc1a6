import type { Catalog, StoredTable } from '../../dialects/catalog';
import { compareText } from '../../model/text';
import { didYouMean } from '../suggest';
import type { DeclaredTable } from './declared';
import type { Findings } from './findings';

/** A table as the entities and the database know it. At least one of them does. */
export interface TableSource {
  readonly name: string;
  readonly path: string;
  readonly declared?: DeclaredTable;
  readonly real?: StoredTable;
  readonly kept: boolean;
  readonly extended?: boolean;
  /** Its rules are to be read as the first release did, which took every one for certain. */
  readonly asFirstRead?: boolean;
}

/** The tables whose rows are given. */
export interface GivenTables {
  /** Tables or entities whose rows are never touched, and that other rows may refer to. */
  readonly keep?: readonly string[];
  /** The same, but cases may add rows. For those that the application makes as it starts, such as a default tenant. */
  readonly extend?: readonly string[];
}

function tablesUnder(
  option: keyof GivenTables,
  { [option]: listed = [] }: GivenTables,
  declared: readonly DeclaredTable[],
  catalog: Catalog,
  findings: Findings,
): Set<string> {
  const names = new Map([
    ...declared.flatMap(({ name, family }) => family.map((entity) => [entity.name, name] as const)),
    ...[...catalog.tables, ...declared].flatMap(({ name, path }) => [
      [path, name] as const,
      [name, name] as const,
    ]),
  ]);
  for (const name of listed.filter((each) => !names.has(each))) {
    const fix = didYouMean(name, [...names.keys()]);
    findings.mistakes.push({ place: { path: option }, cause: `There is no table or entity "${name}"`, fix });
  }
  return new Set(listed.flatMap((name) => names.get(name) ?? []));
}

/** The entities' tables, the kept tables, and every table that these refer to, by name. */
export function tableSources(
  declared: readonly DeclaredTable[],
  catalog: Catalog,
  options: GivenTables,
  findings: Findings,
): TableSource[] {
  const kept = tablesUnder('keep', options, declared, catalog, findings);
  const extended = tablesUnder('extend', options, declared, catalog, findings);
  for (const name of [...extended].filter((each) => kept.has(each)))
    findings.mistakes.push({
      place: { path: 'extend' },
      cause: `${name} is under keep too`,
      fix: 'List it once.',
    });
  const entities = new Map(declared.map((table) => [table.name, table]));
  const exact = new Map(catalog.tables.map((table) => [table.name, table]));
  const names = new Set([...entities.keys(), ...kept, ...extended]);
  const sources: TableSource[] = [];
  for (const name of names) {
    const real = exact.get(name);
    const path = (entities.get(name) ?? real)?.path;
    if (path === undefined) continue;
    sources.push({
      name,
      path,
      declared: entities.get(name),
      real,
      kept: kept.has(name),
      extended: extended.has(name),
    });
    for (const key of real?.foreignKeys ?? []) names.add(key.table);
  }
  return sources.sort((a, b) => compareText(a.name, b.name));
}
