import { isPromise } from 'node:util/types';
import type { Faker } from '@faker-js/faker';
import type { ValueGenerator } from '../../../decorators/properties';
import type { Field, Plain, Value } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { fromPlain, toPlain } from '../../model/plain';
import { InputError } from '../../model/problem';
import type { Column } from '../../model/schema';
import type { Conversion } from './transformer';
import { defaultOf } from '../../model/defaults';
import type { Row } from '../../model/state';
import type { MappedColumn } from './entities';
import { fixedValue } from './fillable';

/** A row as its entity's properties. */
export type PropertiesOf = (row: Row | undefined, index: number) => Record<string, unknown>;

/**
 * Gives a generator the rest of its row. A cell that is not decided yet has a stand-in, and the generator runs again
 * once it is. The table's columns are asked for late, since they are read after their generators.
 */
export function rowReader(table: string, columns: () => Iterable<MappedColumn>): PropertiesOf {
  return (row, index) => {
    const properties: Record<string, unknown> = {};
    for (const mapped of columns()) {
      const { column, metadata } = mapped;
      const names = metadata?.propertyPath.split('.') ?? [column.name];
      const key = names.pop() ?? '';
      const holder = names.reduce(
        (outer, name) => (outer[name] ??= {}) as Record<string, unknown>,
        properties,
      );
      const standIn = (): Value =>
        defaultOf(column) ?? fixedValue(table, { ...column, generate: undefined } as Column, index);
      const get = (): unknown =>
        mapped.toProperty(toPlain(row ? (row.get(column.name) ?? null) : standIn(), column.domain));
      Object.defineProperty(holder, key, { get, enumerable: true, configurable: true });
    }
    return properties;
  };
}

/** A user's generator as the column's: its values are transformed, and refused by place if they do not fit. */
export function generatorOf(
  generate: ValueGenerator,
  field: Field,
  conversion: Conversion,
  propertiesOf: PropertiesOf,
): Pick<Column, 'generate' | 'generatorSource' | 'readsRow'> {
  let readsRow = false;
  const refusal = (cause: string): InputError =>
    new InputError([
      {
        place: field.place,
        cause,
        fix: `Make it return a value that the property may hold.${field.rules ? ' A validator can be turned off under `validators` in the config.' : ''}`,
      },
    ]);
  const run = (context: Parameters<ValueGenerator>[0]): Plain | undefined => {
    let value: unknown;
    try {
      value = generate(context);
      if (!isPromise(value)) return conversion.toPlain(value, field.domain);
    } catch (error) {
      throw refusal(`Its generator threw: ${(error as Error).message}`);
    }
    throw refusal('Its generator is asynchronous');
  };
  return {
    generatorSource: generate.toString(),
    readsRow: () => readsRow,
    generate({ faker, index, row }) {
      const plain = run({
        faker: faker as Faker,
        index,
        get row() {
          readsRow = true;
          return propertiesOf(row, index);
        },
      });
      const value = plain === undefined ? undefined : fromPlain(plain, field.domain);
      const fault =
        value === undefined ? `does not suit its type (${field.domain.kind})` : fieldFault(field, value);
      if (fault === undefined) return plain ?? null;
      throw refusal(`Its generator gave ${JSON.stringify(plain) ?? 'a value'}, which ${fault}`);
    },
  };
}
