import type { SortKey } from '../../../model/order';
import { didYouMean } from '../../suggest';
import { comparison, mistake } from '../../typing';
import { describe } from '../describe';
import { propertiesOf } from '../rows';
import { isPlainObject } from '../written';
import { joinedAlias, type Finding } from './find';
import { unsupported } from '../../typing/errors';

function directionOf(given: unknown, path: string): { descending: boolean; nulls?: string } {
  const { direction = 'ASC', nulls } = isPlainObject(given) ? given : { direction: given };
  const word = String(direction).toUpperCase();
  if (!['ASC', 'DESC', '1', '-1'].includes(word))
    throw mistake(`The order of ${path} is ${describe(given)}`, "Write 'ASC' or 'DESC'.");
  return {
    descending: word === 'DESC' || word === '-1',
    nulls: typeof nulls === 'string' ? nulls.toUpperCase() : undefined,
  };
}

/** The keys of `find`'s `order`. It joins the relations that it goes through. */
export function sortKeysOf(finding: Finding, alias: string, order: unknown, prefix = ''): SortKey[] {
  const { joins, context } = finding;
  if (!isPlainObject(order))
    throw mistake(
      `order takes an object of properties, and is given ${describe(order)}`,
      "Write order: { id: 'ASC' }.",
    );
  const entity = joins.entityOf(alias);
  return Object.entries(order).flatMap(([key, given]): SortKey[] => {
    const path = prefix + key;
    if (given === undefined) return [];
    if (entity.findEmbeddedWithPropertyPath(path)) return sortKeysOf(finding, alias, given, `${path}.`);
    const [column, relation] = [
      entity.findColumnWithPropertyPathStrict(path),
      entity.findRelationWithPropertyPath(path),
    ];
    if (!column && (relation?.isOneToMany || relation?.isManyToMany))
      throw unsupported(
        `An order by ${path}, which holds several rows,`,
        'Order by a column of the entity, or of a relation to one row.',
      );
    if (!column && relation) return sortKeysOf(finding, joinedAlias(finding, alias, relation), given);
    if (!column)
      throw mistake(
        `${entity.name} has no column "${path}" to order by`,
        didYouMean(path, propertiesOf(entity)),
      );
    const [value, { descending, nulls }] = [joins.column(alias, column), directionOf(given, path)];
    // It throws for a type that has no order.
    comparison(value, '<', value, context.grammar);
    return [
      {
        value,
        descending,
        nullsFirst: nulls ? nulls === 'FIRST' : context.grammar.sortsNullsFirst !== descending,
      },
    ];
  });
}
