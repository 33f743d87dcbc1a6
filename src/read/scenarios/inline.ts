import { FindOperator, type DataSource, type EntityMetadata, type FindOperatorType } from 'typeorm';
import type { Plain } from '../../model/domain';
import { entry } from '../../model/memo';
import type { Place } from '../../model/problem';
import { isDate } from '../entities/conversion';
import { mistake } from '../typing';
import { describe } from './describe';
import type { Context } from './translate/context';
import { resolveSet } from './translate/set';
import { Bracketed, isOperator, isPlainObject, partsOf, Unknown } from './written';
import type { Clause, Lookup, Recording, ScenarioTerm } from './written';
import { isCallerPlace } from '../../../decorators/place';

// Plans hold what `encode` gives, so it is a file format. It follows the types in written.ts: a property may be added
// to one of them, but not renamed. An object with a `$` stands for something that JSON lacks.

/** A case that stands beside its test, as the plan records it, so that commands need not run the test's file. */
export interface InlineCase {
  readonly title: string;
  readonly file: string;
  /** The title is not spelled out in the file. */
  readonly computed?: boolean;
  /** One recording for each path. */
  readonly paths: readonly Plain[];
}

/** Stands for the column in the SQL of a `Raw`. */
const COLUMN = '{{column}}';

const isLookup = (value: object): value is Lookup =>
  'form' in value && 'entity' in value && isEntity(value.entity);

function isEntity(value: unknown): value is EntityMetadata {
  return typeof value === 'object' && value !== null && 'tablePath' in value && 'primaryColumns' in value;
}

/** One path as JSON. Of what it returns, only the symbols or a plain outcome matter without the test. */
export function encode({ statements, branches, returned }: Recording, context: Context): Plain {
  const numbers = new Map<Lookup, number>();
  const lookups: Plain[] = [];

  /** For our own objects, where a property that is undefined is as good as none. */
  const ofEntries = (value: object): Record<string, Plain> =>
    Object.fromEntries(
      Object.entries(value).flatMap(([key, part]) => (part === undefined ? [] : [[key, ofValue(part)]])),
    );
  const ofLookup = (lookup: Lookup): number => {
    const set = resolveSet(context, lookup);
    const written = { ...lookup, set: set.length > 0 ? set : undefined, relations: undefined };
    return lookups.push(ofEntries(written)) - 1;
  };
  const ofOperator = ({
    type,
    child,
    value,
    useParameter,
    multipleParameters,
    getSql,
    objectLiteralParameters,
  }: FindOperator<unknown>): Plain => {
    const own = child
      ? { value: child }
      : { value, sql: getSql?.(COLUMN), parameters: objectLiteralParameters };
    return { $: 'operator', type, ...ofEntries({ useParameter, multipleParameters, ...own }) };
  };
  function ofValue(value: unknown): Plain {
    if (value === undefined) return { $: 'undefined' };
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
      return { $: typeof value, text: String(value) };
    if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return value as Plain;
    if (Array.isArray(value)) return value.map(ofValue);
    if (isDate(value)) return { $: 'date', text: value.toJSON() };
    if (ArrayBuffer.isView(value))
      return { $: 'bytes', text: Buffer.from(value as Uint8Array).toString('hex') };
    if (isOperator(value)) return ofOperator(value);
    if (value instanceof Unknown) return { $: 'symbol', term: ofEntries(value.term) };
    if (value instanceof Bracketed)
      return { $: 'brackets', negated: value.negated, clauses: ofValue(value.clauses) };
    if (isEntity(value)) return { $: 'entity', name: value.name };
    if (isLookup(value)) return { $: 'lookup', number: entry(numbers, value, () => ofLookup(value)) };
    if ('entityMetadata' in value && isEntity(value.entityMetadata) && 'propertyPath' in value) {
      const kind = 'relationType' in value ? 'relation' : 'column';
      return { $: kind, name: value.entityMetadata.name, path: String(value.propertyPath) };
    }
    if (isCallerPlace(value)) return { $: 'place' };
    if (isPlainObject(value)) {
      const isAmbiguous = '$' in value || Object.values(value).includes(undefined);
      return isAmbiguous ? { $: 'object', entries: ofValue(Object.entries(value)) } : ofEntries(value);
    }
    throw mistake(
      `A case beside its test is kept in the plan, which cannot hold ${describe(value)}`,
      'Give a plain value, or move the case to a scenario class.',
    );
  }

  const isWord = ['string', 'number', 'boolean'].includes(typeof returned);
  const symbols = partsOf(returned).filter((part) => part instanceof Unknown);
  const outcome = isWord ? returned : symbols.length > 0 ? symbols : undefined;
  return { ...ofEntries({ statements, branches, returned: outcome }), lookups };
}

type Tagged = Readonly<Record<string, unknown>> & { readonly $?: string };

/** The way back from `encode`. Throws `InputError` if the entities have changed too much for it. */
export function decode(path: Plain, dataSource: DataSource, place: Place): Recording {
  const { lookups: written, ...body } = path as Tagged;
  const lookups: Lookup[] = [];
  const found = <Item>(item: Item | undefined, what: unknown): Item => {
    if (item === undefined) throw mistake(`There is no ${String(what)} any more`);
    return item;
  };
  const entityOf = (name: unknown): EntityMetadata =>
    found(
      dataSource.entityMetadatas.find((each) => each.name === name),
      name,
    );
  const ofEntries = (value: Tagged): Record<string, unknown> =>
    Object.fromEntries(Object.entries(value).map(([key, part]) => [key, ofValue(part)]));
  function ofValue(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(ofValue);
    const tagged = value as Tagged;
    const [text, property] = [String(tagged.text), String(tagged.path)];
    switch (tagged.$) {
      case undefined:
        return ofEntries(tagged);
      case 'place':
        return place;
      case 'undefined':
        return undefined;
      case 'bigint':
        return BigInt(text);
      case 'number':
        return Number(text);
      case 'date':
        return new Date(text);
      case 'bytes':
        return Buffer.from(text, 'hex');
      case 'object':
        return Object.fromEntries(ofValue(tagged.entries) as [string, unknown][]);
      case 'symbol':
        return new Unknown(ofValue(tagged.term) as ScenarioTerm);
      case 'brackets':
        return new Bracketed(tagged.negated === true, ofValue(tagged.clauses) as Clause[]);
      case 'entity':
        return entityOf(tagged.name);
      case 'lookup':
        return found(lookups[Number(tagged.number)], 'search');
      case 'column':
        return found(entityOf(tagged.name).findColumnWithPropertyPathStrict(property), property);
      case 'relation':
        return found(entityOf(tagged.name).findRelationWithPropertyPath(property), property);
      case 'operator': {
        const { type, useParameter, multipleParameters, sql, parameters } = tagged;
        const getSql =
          typeof sql === 'string' ? (column: string) => sql.split(COLUMN).join(column) : undefined;
        const given = ofValue(parameters) as Record<string, unknown> | undefined;
        return new FindOperator(
          type as FindOperatorType,
          ofValue(tagged.value),
          useParameter === true,
          multipleParameters === true,
          getSql,
          given,
        );
      }
      default:
        throw mistake(`The plan's recording has a "${tagged.$}", which this release does not know`);
    }
  }
  for (const lookup of written as unknown[]) lookups.push(ofValue(lookup) as Lookup);
  return ofEntries(body) as unknown as Recording;
}
