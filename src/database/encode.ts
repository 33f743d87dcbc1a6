import type { QueryRunner } from 'typeorm';
import type { Domain, OpaqueDomain, Plain } from '../model/domain';
import { parseTime } from '../model/plain';
import { dialectOf } from '../dialects';
import type { Parameter } from '../dialects/syntax';
import { persistentValue, storesJsonbThroughFunction } from '../typeorm/column-values';
import type { TargetColumn } from './mapping';
import { timestampWriter, type Offset } from './time-zones';

type Convert = (plain: Plain) => Parameter;

/** How a column's plain values go into an INSERT. */
export interface Encoder {
  readonly convert: Convert;
  /** For a type that is made by a function: the call around the value. */
  readonly wrap?: (value: string) => string;
}

function textOf(plain: Plain): string {
  return typeof plain === 'string' ? plain : JSON.stringify(plain);
}

/** The driver's own conversion for a type. A plan's values are past their transformers, so none is given. */
function byDriver(runner: QueryRunner, type: string): Convert {
  return (plain) => persistentValue(runner.connection, type, plain) as Parameter;
}

function itemText(value: Parameter): string {
  if (value === null) return 'NULL';
  if (Buffer.isBuffer(value)) return `"\\\\x${value.toString('hex')}"`;
  return typeof value === 'string' ? `"${value.replaceAll(/["\\]/g, '\\$&')}"` : String(value);
}

/** PostgreSQL's text for an array. */
export function arrayText(values: readonly Parameter[]): string {
  return `{${values.map(itemText).join(',')}}`;
}

function arrayOf(item: Convert): Convert {
  return (plain) =>
    Array.isArray(plain)
      ? arrayText(plain.map((each: Plain) => (each === null ? null : item(each))))
      : textOf(plain);
}

function opaque(runner: QueryRunner, domain: OpaqueDomain, type: string, offset: Offset): Convert {
  switch (domain.type) {
    case 'array':
      if (!type.endsWith('[]') || !domain.element) return byDriver(runner, 'simple-array');
      return arrayOf(converter(runner, domain.element.domain, type.slice(0, -2), offset));
    case 'binary':
      return (plain) => Buffer.from(textOf(plain), 'hex');
    case 'json':
    case 'geometry':
      return byDriver(runner, 'simple-json');
    case 'hstore':
    case 'cube':
      return byDriver(runner, domain.type);
    case 'vector':
      return dialectOf(runner).columnTypes.vectorParameter;
    default:
      return textOf;
  }
}

function converter(runner: QueryRunner, domain: Domain | undefined, type: string, offset: Offset): Convert {
  // As a number, an enum's member would be taken for its position, and SQLite would store 1 as "1.0".
  if (/enum$|char|text$/.test(type) && domain?.kind === 'number') return textOf;
  switch (domain?.kind) {
    case 'boolean':
      return type === 'boolean' && dialectOf(runner).columnTypes.nativeBooleans ? Boolean : Number;
    case 'timestamp': {
      const write = timestampWriter(runner, type, offset);
      // A plan's own spelling ends in Z, and needs none of the slower parser's checks.
      const read = (text: string): number =>
        text.endsWith('Z') ? Date.parse(text) : Number(parseTime(text));
      return (plain) => write(read(textOf(plain)));
    }
    case 'opaque':
      return opaque(runner, domain, type, offset);
    default:
      return (plain) => plain as Parameter;
  }
}

function wrapper(
  runner: QueryRunner,
  { stored, mapped }: TargetColumn,
  domain: Domain | undefined,
): Encoder['wrap'] {
  if (domain?.kind !== 'opaque') return undefined;
  const srid = Number(mapped?.metadata?.srid ?? 0);
  if (domain.type === 'wkt') return (value) => `ST_GeomFromText(${value}, ${srid})`;
  if (domain.type === 'geometry') {
    const shape = (value: string): string => `ST_GeomFromGeoJSON(${value}::text)`;
    return srid ? (value) => `ST_SetSRID(${shape(value)}, ${srid})` : shape;
  }
  const isBinaryJson = stored.typeName === 'jsonb' && storesJsonbThroughFunction(runner.connection);
  return isBinaryJson ? (value) => `jsonb(${value})` : undefined;
}

export function encoderOf(runner: QueryRunner, target: TargetColumn, offset: Offset): Encoder {
  const domain = (target.column ?? target.mapped?.column)?.domain;
  const convert = converter(runner, domain, target.stored.typeName, offset);
  return {
    convert: (plain) => (plain === null ? null : convert(plain)),
    wrap: wrapper(runner, target, domain),
  };
}
