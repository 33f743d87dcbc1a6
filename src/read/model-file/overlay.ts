import { isDeepStrictEqual } from 'node:util';
import type { Domain } from '../../model/domain';
import { scaleOf } from '../../model/expression';
import { keysOf, type Column, type Schema, type Table } from '../../model/schema';
import { didYouMean } from '../suggest';
import type { Spot } from './spot';

/** What both hold; undefined if they differ in type. */
function intersect(real: Domain, declared: Domain): Domain | undefined {
  if (real.kind !== declared.kind || scaleOf(real) !== scaleOf(declared)) return undefined;
  if ('min' in real && 'min' in declared) {
    const min = real.min > declared.min ? real.min : declared.min;
    return { ...real, min, max: real.max < declared.max ? real.max : declared.max };
  }
  if (real.kind !== 'string' || declared.kind !== 'string') return real;
  const minLength = Math.max(real.minLength, declared.minLength);
  return { ...real, minLength, maxLength: Math.min(real.maxLength, declared.maxLength) };
}

function narrow(real: Column, declared: Column, spot: Spot): Column {
  const domain = intersect(real.domain, declared.domain);
  if (!domain) {
    const scale = real.domain.kind === 'number' ? ` with ${real.domain.scale} decimals` : '';
    spot.report(`In the data source this column is a ${real.domain.kind}${scale}`);
    return real;
  }
  const oneOf = real.oneOf?.filter((value) => declared.oneOf?.includes(value) ?? true) ?? declared.oneOf;
  return { ...real, domain, oneOf, nullable: real.nullable && declared.nullable };
}

/** A data source's table, with the ranges and the keys that a model file declares for it added to its own. */
export function overlay(declared: Table, schema: Schema, spot: Spot): Table {
  const real = schema.get(declared.name);
  if (!real) {
    spot.report(`The data source has no table "${declared.name}"`, didYouMean(declared.name, schema.keys()));
    return declared;
  }
  const columns = new Map(real.columns);
  for (const [name, column] of declared.columns) {
    const [found, at] = [real.columns.get(name), spot.at('columns', name)];
    if (!found)
      at.report(
        `The data source has no column "${name}" in ${real.name}`,
        didYouMean(name, real.columns.keys()),
      );
    columns.set(name, found ? narrow(found, column, at) : column);
  }
  const added = keysOf(declared).filter(
    (key) => !keysOf(real).some((own) => !own.where && isDeepStrictEqual(own.columns, key.columns)),
  );
  return { ...real, columns, uniques: [...real.uniques, ...added] };
}
