import { isDeepStrictEqual } from 'node:util';
import { isPromise } from 'node:util/types';
import type { Faker } from '@faker-js/faker';
import type { Hashable, SetValue } from '../../../model/case';
import type { Plain } from '../../../model/domain';
import { fieldFault } from '../../../model/evaluate/fields';
import { memo } from '../../../model/memo';
import { fromPlain } from '../../../model/plain';
import { hash, Rng } from '../../../values/generators/generator';
import type { MappedColumn } from '../../entities';
import { didYouMean } from '../../suggest';
import { columnRef, mistake } from '../../typing';
import { describe } from '../describe';
import { hashableValue } from '../hashable';
import { propertiesOf } from '../rows';
import { isOperator, partsOf, Unknown, type Lookup } from '../written';
import { mappedColumn, type Context } from './context';
import { mainAlias } from './listing';
import { InputError } from '../../../model/problem';

/** One property of a `set`, with its value as the column holds it. */
export interface ResolvedSet {
  readonly path: string;
  readonly plain: Plain;
  /** If the value differs from run to run: what was written, which stands for it in digests. */
  readonly varies?: Hashable;
}

function columnAt(context: Context, { entity }: Lookup, path: string): MappedColumn {
  const metadata = entity.findColumnWithPropertyPathStrict(path);
  if (metadata) return mappedColumn(context, metadata);
  if (entity.findRelationWithPropertyPath(path))
    throw mistake(`set is given the relation ${path}, and takes only columns`, 'Put it in where.');
  throw mistake(`${entity.name} has no column "${path}" to set`, didYouMean(path, propertiesOf(entity)));
}

/** A generator's Faker depends on the property alone, so that every process gets the same value. */
function generated(value: unknown, path: string): unknown {
  if (typeof value !== 'function') return value;
  const context = {
    index: 0,
    get faker(): Faker {
      return new Rng('en').start(hash(path), 0).faker;
    },
  };
  const made: unknown = value(context);
  if (isPromise(made))
    throw mistake(`The generator for ${path} is asynchronous`, 'Make it return the value.');
  return made;
}

function resolve(context: Context, lookup: Lookup, path: string, value: unknown): ResolvedSet[] {
  if (value === undefined) return [];
  if (path === '' || lookup.entity.findEmbeddedWithPropertyPath(path)) {
    if (typeof value !== 'object' || value === null)
      throw mistake(`${path || 'set'} takes an object of properties, and is given ${describe(value)}`);
    return Object.entries(value).flatMap(([key, part]) =>
      resolve(context, lookup, path ? `${path}.${key}` : key, part),
    );
  }
  const column = columnAt(context, lookup, path);
  if (partsOf(value).some((part) => part instanceof Unknown || isOperator(part)))
    throw mistake(`set takes known values, and is given ${describe(value)} for ${path}`, 'Put it in where.');
  const store = (): Plain | undefined => {
    try {
      return column.toPlain(generated(value, path));
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw mistake(`The generator or the transformer for ${path} threw ${String(error)}`);
    }
  };
  const plain = store();
  if (plain === undefined) throw mistake(`The value set for ${path} does not suit its column`);
  return [{ path, plain, ...(!isDeepStrictEqual(plain, store()) && { varies: hashableValue(value) }) }];
}

const resolved = memo((_lookup: Lookup): { values?: readonly ResolvedSet[] } => ({}));

/** Runs the generators and transformers of a search's `set`, once however often its path is translated. */
export function resolveSet(context: Context, lookup: Lookup): readonly ResolvedSet[] {
  if (lookup.form !== 'find') return [];
  if (Array.isArray(lookup.set)) return lookup.set as ResolvedSet[];
  return (resolved(lookup).values ??= resolve(context, lookup, '', lookup.set));
}

/** A search's `set` for the model, and for the digest of what was written. */
export function readSet(context: Context, lookup: Lookup): { set: SetValue[]; written: Hashable[] } {
  const values = resolveSet(context, lookup);
  const set = values.map(({ path, plain, varies }): SetValue => {
    const { column } = columnAt(context, lookup, path);
    const value = fromPlain(plain, column.domain);
    const fault = value === undefined ? 'does not suit its type' : fieldFault(column, value);
    if (value === undefined || fault !== undefined)
      throw mistake(`The value set for ${path} ${fault}`, 'Give it a value that the column may hold.');
    return {
      column: columnRef(mainAlias(lookup), column),
      value,
      ...(varies !== undefined && { varies: true }),
    };
  });
  return { set, written: values.map(({ path, plain, varies }) => [path, varies ?? plain]) };
}
