import { callerPlace } from '../../../decorators/place';
import { didYouMean } from '../suggest';
import { conversionTrap, mistakeAt, PROBED, standIn, symbolFor, type Read, type NoteRead } from './symbols';
import type { RowRef } from './written';

/** The paths of an entity's columns, embeddeds and relations. */
export function propertiesOf({ columns, allEmbeddeds, relations }: RowRef['entity']): string[] {
  return [...columns, ...allEmbeddeds, ...relations].map(({ propertyPath }) => propertyPath);
}

function fieldsOf(row: RowRef, prefix: string, read: Read, reader: NoteRead): object {
  const { entity } = row;

  function get(_: object, key: string | symbol): unknown {
    if (key === Symbol.toPrimitive) return conversionTrap(read.term);
    if (typeof key === 'symbol') return undefined;
    if (PROBED.has(key) && !propertiesOf(entity).includes(prefix + key)) return undefined;
    const [path, place] = [prefix + key, callerPlace(get)];
    read.usage.used = true;
    if ('lookup' in row && row.lookup.form === 'query' && row.lookup.raw)
      return symbolFor(reader({ kind: 'selected', row, name: key }, place), reader);
    const column = entity.findColumnWithPropertyPathStrict(path);
    if (column) return symbolFor(reader({ kind: 'field', row, column }, place), reader);
    if (entity.findEmbeddedWithPropertyPath(path)) return fieldsOf(row, `${path}.`, read, reader);

    const relation = entity.findRelationWithPropertyPath(path);
    if (!relation) {
      const fix = didYouMean(path, propertiesOf(entity));
      throw mistakeAt(place, `${entity.name} has no column or relation "${path}"`, fix);
    }
    const related = { name: `${row.name}.${path}`, entity: relation.inverseEntityMetadata };
    if (relation.isOneToMany || relation.isManyToMany) {
      const search = `${related.entity.name}, { ${relation.inverseRelation?.propertyPath ?? '…'}: ${row.name} }`;
      const fix = `Write db.count(${search}, …) or db.some(${search}).`;
      throw mistakeAt(place, `${related.name} is a list of rows that do not exist yet`, fix);
    }
    const next: RowRef = { ...related, parent: row, relation, place };
    return rowFor(next, reader({ kind: 'row', row: next }, place), reader);
  }

  function ownKeys(): never {
    const cause = `${row.name}${prefix && `.${prefix.slice(0, -1)}`} cannot be spread or passed whole here`;
    throw mistakeAt(read.place, cause, 'Name each field that you need.');
  }

  return new Proxy({}, { get, ownKeys });
}

/** The run-time side of `Row`. */
export function rowFor(row: RowRef, read: Read, reader: NoteRead): object {
  return standIn(fieldsOf(row, '', read, reader), read);
}
