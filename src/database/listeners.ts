import { inspect } from 'node:util';
import type { EntityMetadata, ObjectLiteral, QueryRunner } from 'typeorm';
import { InputError } from '../model/problem';
import type { PlainRow } from '../model/schema';
import { blankEntity, broadcastInsert } from '../typeorm/entity-instance';
import type { TableRows } from './table-rows';

/** A value's whole text shows a change in place too, and a transformer that salts cannot fake one. */
const INSPECT_IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null };

interface ListenerResult {
  readonly content: TableRows;
  /** Call once the rows are in the database. */
  readonly finish: () => Promise<void>;
}

/** With single-table inheritance, the class that the row's discriminator names. */
function metadataFor(row: PlainRow, root: EntityMetadata): EntityMetadata {
  const value = row[root.discriminatorColumn?.databaseName ?? ''];
  return root.childEntityMetadatas.find((child) => child.discriminatorValue === value) ?? root;
}

/** Shows each row as an entity to the insert listeners and subscribers, and takes over what they change. */
export async function runInsertListeners(runner: QueryRunner, content: TableRows): Promise<ListenerResult> {
  const { metadata: root, columns } = content.target;
  if (!root || root.isJunction) return { content, finish: () => Promise.resolve() };
  const shown: { metadata: EntityMetadata; entity: ObjectLiteral }[] = [];
  const rows: PlainRow[] = [];
  for (const row of content.rows) {
    const metadata = metadataFor(row, root);
    const entity = blankEntity(metadata, runner);
    const cells = metadata.columns.flatMap((column) => {
      const mapped = columns.get(column.databaseName)?.mapped;
      return mapped && !column.isDiscriminator ? [{ column, mapped, plain: row[column.databaseName] }] : [];
    });
    for (const { column, mapped, plain } of cells) {
      if (plain !== undefined) column.setEntityValue(entity, mapped.toProperty(plain));
    }
    const before = cells.map(({ column }) => inspect(column.getEntityValue(entity), INSPECT_IN_FULL));
    await broadcastInsert(runner, 'BeforeInsert', metadata, entity);
    const changed = { ...row };
    for (const [at, { column, mapped }] of cells.entries()) {
      const value: unknown = column.getEntityValue(entity);
      if (inspect(value, INSPECT_IN_FULL) === before[at]) continue;
      const plain = mapped.toPlain(value);
      if (plain === undefined) {
        throw new InputError([
          { cause: `A listener set ${metadata.name}.${column.propertyPath} to a value of another type.` },
        ]);
      }
      changed[column.databaseName] = plain;
    }
    rows.push(changed);
    shown.push({ metadata, entity });
  }
  return {
    content: { ...content, rows },
    async finish() {
      for (const { metadata, entity } of shown) {
        await broadcastInsert(runner, 'AfterInsert', metadata, entity);
      }
    },
  };
}
