import type { Plain } from '../model/domain';
import { entry, groupBy } from '../model/memo';
import type { PlainRow } from '../model/schema';
import { collationKey } from '../model/text';
import type { Content } from './contents';
import { inOrderOfNeed } from './order';

/** Rows that refer only to earlier stages' rows or, if `cyclic`, also to each other's. */
export interface Stage {
  readonly contents: readonly Content[];
  readonly cyclic: boolean;
}

interface Entry {
  readonly content: Content;
  readonly row: PlainRow;
  readonly parents: Entry[];
  depth: number;
}

/** Text that is equal for keys that the database takes for equal. Undefined if a part is NULL. */
function keyOf(row: PlainRow, columns: readonly string[], caseless: readonly boolean[]): string | undefined {
  const parts = columns.map((column): Plain => row[column] ?? null);
  if (parts.includes(null)) return undefined;
  const texts = parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  return JSON.stringify(texts.map((text, at) => (caseless[at] ? collationKey(text, 'caseless') : text)));
}

function linkRows(contents: readonly Content[]): Entry[] {
  const entries = contents.flatMap((content) =>
    content.rows.map((row): Entry => ({ content, row, parents: [], depth: 0 })),
  );
  const byTable = groupBy(entries, ({ content }) => content.target.stored.name);
  for (const { target } of contents) {
    for (const { table, columns, references } of target.stored.references) {
      const candidates = byTable.get(table) ?? [];
      const caseless = references.map((name) => {
        const domain = candidates[0]?.content.target.columns.get(name)?.column?.domain;
        return domain?.kind === 'string' && domain.collation === 'caseless';
      });
      const parents = new Map(candidates.map((each) => [keyOf(each.row, references, caseless), each]));
      parents.delete(undefined);
      if (parents.size === 0) continue;
      for (const child of byTable.get(target.stored.name) ?? []) {
        const parent = parents.get(keyOf(child.row, columns, caseless));
        if (parent) child.parents.push(parent);
      }
    }
  }
  return entries;
}

/** For tables that refer to each other or to themselves. Their rows mostly do not, and need only an order. */
function stagesByRow(contents: readonly Content[]): Stage[] {
  const layers = new Map<number, Entry[]>();
  for (const ring of inOrderOfNeed(linkRows(contents), ({ parents }) => parents)) {
    const above = ring
      .flatMap(({ parents }) => parents)
      .reduce((most, { depth }) => Math.max(most, depth), 0);
    for (const each of ring) {
      each.depth = above + 1;
      entry(layers, 2 * above + Number(ring.length > 1), () => []).push(each);
    }
  }
  const stages: { entries: Entry[]; cyclic: boolean }[] = [];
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
export function inStages(contents: readonly Content[]): Stage[] {
  const byName = new Map(contents.map((content) => [content.target.stored.name, content]));
  const parentsOf = ({ target }: Content): Content[] =>
    target.stored.references.flatMap(({ table }) => byName.get(table) ?? []);
  return inOrderOfNeed(contents, parentsOf).flatMap((ring) =>
    ring.some((content) => parentsOf(content).includes(content)) || ring.length > 1
      ? stagesByRow(ring)
      : [{ contents: ring, cyclic: false }],
  );
}
