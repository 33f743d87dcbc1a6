import { isPromise } from 'node:util/types';
import type { Faker } from '@faker-js/faker';
import type { ValueGenerator } from '../../../decorators/properties';
import type { Field, Plain } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { fromPlain } from '../../model/plain';
import { InputError } from '../../model/problem';
import type { Column } from '../../model/schema';
import type { Conversion } from './transformer';

/** A user's generator as the column's: its values are transformed, and refused by place if they do not fit. */
export function generatorOf(
  generate: ValueGenerator,
  field: Field,
  conversion: Conversion,
): Pick<Column, 'generate' | 'generatorSource'> {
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
    generate({ faker, index }) {
      const plain = run({ faker: faker as Faker, index });
      const value = plain === undefined ? undefined : fromPlain(plain, field.domain);
      const fault =
        value === undefined ? `does not suit its type (${field.domain.kind})` : fieldFault(field, value);
      if (fault === undefined) return plain ?? null;
      throw refusal(`Its generator gave ${JSON.stringify(plain) ?? 'a value'}, which ${fault}`);
    },
  };
}
