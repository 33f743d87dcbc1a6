import 'reflect-metadata';
import { expect } from 'chai';
import * as v from 'class-validator';
import { toPlain } from '../../src/model/plain';
import { readInputClass } from '../../src/read/entities';
import { createValues } from '../../src/values/values';

type Decorators = PropertyDecorator | PropertyDecorator[];

const WITHOUT_ARGUMENTS = `IsAlpha IsAlphanumeric IsAscii IsBIC IsBase32 IsBase58 IsBase64 IsBooleanString
  IsBtcAddress IsCreditCard IsCurrency IsDataURI IsDateString IsDecimal IsEAN IsEmail IsEthereumAddress IsFQDN
  IsFirebasePushId IsFullWidth IsHSL IsHalfWidth IsHexColor IsHexadecimal IsIBAN IsIP IsISBN IsISIN
  IsISO31661Alpha2 IsISO31661Alpha3 IsISO31661Numeric IsISO4217CurrencyCode IsISO6391 IsISO8601 IsISRC IsISSN
  IsJSON IsJWT IsLatLong IsLatitude IsLocale IsLongitude IsLowercase IsMACAddress IsMagnetURI IsMilitaryTime
  IsMimeType IsMobilePhone IsMongoId IsMultibyte IsNotEmpty IsNumberString IsOctal IsPhoneNumber IsPort IsRFC3339
  IsRgbColor IsSemVer IsStrongPassword IsSurrogatePair IsTaxId IsTimeZone IsUUID IsUppercase IsUrl
  IsVariableWidth`.split(/\s+/) as 'IsAlpha'[];

const TEXT_RULES: Record<string, Decorators> = {
  ...Object.fromEntries(WITHOUT_ARGUMENTS.map((name) => [name, Reflect.get(v, name)()])),
  'a UUID of version 5': v.IsUUID('5'),
  'an IPv6 address': v.IsIP('6'),
  'an ISBN-10': v.IsISBN('10'),
  'a SHA-256': v.IsHash('sha256'),
  'a British postcode': v.IsPostalCode('GB'),
  'a German phone number': v.IsPhoneNumber('DE'),
  'a French mobile number': v.IsMobilePhone('fr-FR'),
  'a Spanish identity card': v.IsIdentityCard('ES'),
  'a US passport': v.IsPassportNumber('US'),
  'a URL with its protocol': v.IsUrl({ protocols: ['ftp'], require_protocol: true }),
  'a URL of one host': v.IsUrl({ host_whitelist: ['cdn.shop.test'] }),
  'an email address of one host': v.IsEmail({ host_whitelist: ['shop.test'] }),
  'a long password': v.IsStrongPassword({ minLength: 24, minSymbols: 3 }),
  'a short email address': [v.IsEmail(), v.MaxLength(12)],
  'a long email address': [v.IsEmail(), v.MinLength(50)],
  'an email address that matches': [v.IsEmail(), v.Matches(/@corp\.test$/)],
  'five digits': [v.IsNumberString(), v.Length(5, 5)],
  'two capitals': [v.IsAlpha(), v.IsUppercase(), v.Length(2, 2)],
  'Russian letters': v.IsAlpha('ru-RU'),
  'a few bytes': v.IsByteLength(2, 4),
  'a part': [v.Contains('-v"2'), v.NotContains('e'), v.MaxLength(12)],
  'a pattern': v.Matches(/^[A-Z]{3}\/\d{4}(-[a-f]+)?$/),
  'a pattern as text': v.Matches('^sku_[a-z]+$', 'i'),
  'a pattern and a length': [v.Matches(/^x\d+$/), v.Length(20, 24)],
  'a pattern with lookaheads': v.Matches(
    /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[@$!%*?&])[A-Za-z\d@$!%*?&]{8,}$/,
  ),
  'a pattern with properties': v.Matches(/^\p{Lu}\p{Ll}+_\p{N}{2}$/u),
  'a pattern of another script': v.Matches(/^[а-я]{4}$/),
};

const OTHER_RULES: Record<string, [type: unknown, Decorators]> = {
  'a multiple': [Number, [v.IsDivisibleBy(250), v.Min(1), v.Max(10_000)]],
  'a negative number': [Number, v.IsNegative()],
  'none of some numbers': [Number, [v.IsInt(), v.IsNotIn([1, 2, 3]), v.Min(1), v.Max(5)]],
  'a latitude': [Number, v.IsLatitude()],
  'a date long ago': [Date, v.MaxDate(new Date('1900-01-01'))],
  'an object': [Object, v.IsNotEmptyObject()],
};

function expectValid(type: unknown, decorators: Decorators) {
  class Request {}
  Reflect.defineMetadata('design:type', type, Request.prototype, 'value');
  for (const decorate of [decorators].flat()) decorate(Request.prototype, 'value');
  const property = readInputClass(Request).property('value');
  const [input, values] = [property.input(), createValues()];
  for (const index of [0, 1, 2, 3, 4, 5, 6, 7, 1000, 100_000]) {
    const value = property.toProperty(toPlain(values.suggest('', input, index), input.domain), input);
    const errors = v.validateSync(Object.assign(new Request(), { value }));
    expect(
      errors.map(({ constraints }) => constraints),
      JSON.stringify(value),
    ).to.deep.equal([]);
  }
}

describe('suggestions pass class-validator for', () => {
  for (const [title, decorators] of Object.entries(TEXT_RULES))
    it(title, () => expectValid(String, decorators));
  for (const [title, rule] of Object.entries(OTHER_RULES)) it(title, () => expectValid(...rule));
});
