import type { Collation, Plain } from '../model/domain';
import { entry, groupBy } from '../model/memo';
import type { PlainRow } from '../model/schema';
import { collationKey } from '../model/text';
import type { TableRows } from './table-rows';
import { stronglyConnectedComponents } from './components';

/** Rows that refer only to earlier stages' rows or, if `cyclic`, also to each other's. */
export interface InsertStage {
  readonly contents: readonly TableRows[];
  readonly cyclic: boolean;
}

interface RowNode {
  readonly content: TableRows;
  readonly row: PlainRow;
  readonly parents: RowNode[];
  depth: number;
}

/** Text that is equal for keys that the database takes for equal. Undefined if a part is NULL. */
function keyOf(
  row: PlainRow,
  columns: readonly string[],
  collations: readonly Collation[],
): string | undefined {
  const parts = columns.map((column): Plain => row[column] ?? null);
  if (parts.includes(null)) return undefined;
  const texts = parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  return JSON.stringify(texts.map((text, at) => collationKey(text, collations[at] ?? 'binary')));
}

function linkRows(contents: readonly TableRows[]): RowNode[] {
  const entries = contents.flatMap((content) =>
    content.rows.map((row): RowNode => ({ content, row, parents: [], depth: 0 })),
  );
  const byTable = groupBy(entries, ({ content }) => content.target.stored.name);
  for (const { target } of contents) {
    for (const { table, columns, references } of target.stored.foreignKeys) {
      const candidates = byTable.get(table) ?? [];
      const collations = references.map((name): Collation => {
        const domain = candidates[0]?.content.target.columns.get(name)?.column?.domain;
        return domain?.kind === 'string' ? domain.collation : 'binary';
      });
      const parents = new Map(candidates.map((each) => [keyOf(each.row, references, collations), each]));
      parents.delete(undefined);
      if (parents.size === 0) continue;
      for (const child of byTable.get(target.stored.name) ?? []) {
        const parent = parents.get(keyOf(child.row, columns, collations));
        if (parent) child.parents.push(parent);
      }
    }
  }
  return entries;
}

/** For tables that refer to each other or to themselves. Their rows mostly do not, and need only an order. */
function stagesByRow(contents: readonly TableRows[]): InsertStage[] {
  const layers = new Map<number, RowNode[]>();
  for (const component of stronglyConnectedComponents(linkRows(contents), ({ parents }) => parents)) {
    const above = component
      .flatMap(({ parents }) => parents)
      .reduce((most, { depth }) => Math.max(most, depth), 0);
    for (const each of component) {
      each.depth = above + 1;
      entry(layers, 2 * above + Number(component.length > 1), () => []).push(each);
    }
  }
  const stages: { entries: RowNode[]; cyclic: boolean }[] = [];
  for (const [rank, layer] of [...layers].sort(([a], [b]) => a - b)) {
    const [last, cyclic] = [stages.at(-1), rank % 2 === 1];
    // One statement takes a table's parents and then their children.
    if (last && !last.cyclic && !cyclic && contents.length === 1)
      for (const each of layer) last.entries.push(each);
    else stages.push({ entries: layer, cyclic });
  }
  return stages.map(({ entries, cyclic }) => ({
    contents: [...groupBy(entries, ({ content }) => content)].map(([content, own]) => ({
      ...content,
      rows: own.map(({ row }) => row),
    })),
    cyclic,
  }));
}

/** The rows in an order that satisfies the database's foreign keys. */
export function insertStages(contents: readonly TableRows[]): InsertStage[] {
  const byName = new Map(contents.map((content) => [content.target.stored.name, content]));
  const parentsOf = ({ target }: TableRows): TableRows[] =>
    target.stored.foreignKeys.flatMap(({ table }) => byName.get(table) ?? []);
  return stronglyConnectedComponents(contents, parentsOf).flatMap((component) =>
    component.some((content) => parentsOf(content).includes(content)) || component.length > 1
      ? stagesByRow(component)
      : [{ contents: component, cyclic: false }],
  );
}
