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
  /** Its rules are to be read as the first release did, which took every one for certain. */
  readonly asFirstRead?: boolean;
}

function keptNames(
  keep: readonly string[],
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
  for (const name of keep.filter((each) => !names.has(each))) {
    const fix = didYouMean(name, [...names.keys()]);
    findings.mistakes.push({ place: { path: 'keep' }, cause: `There is no table or entity "${name}"`, fix });
  }
  return new Set(keep.flatMap((name) => names.get(name) ?? []));
}

/** The entities' tables, the kept tables, and every table that these refer to, by name. */
export function tableSources(
  declared: readonly DeclaredTable[],
  catalog: Catalog,
  keep: readonly string[],
  findings: Findings,
): TableSource[] {
  const kept = keptNames(keep, declared, catalog, findings);
  const entities = new Map(declared.map((table) => [table.name, table]));
  const exact = new Map(catalog.tables.map((table) => [table.name, table]));
  const names = new Set([...entities.keys(), ...kept]);
  const sources: TableSource[] = [];
  for (const name of names) {
    const real = exact.get(name);
    const path = (entities.get(name) ?? real)?.path;
    if (path === undefined) continue;
    sources.push({ name, path, declared: entities.get(name), real, kept: kept.has(name) });
    for (const key of real?.foreignKeys ?? []) names.add(key.table);
  }
  return sources.sort((a, b) => compareText(a.name, b.name));
}
