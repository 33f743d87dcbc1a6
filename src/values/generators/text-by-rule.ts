import type { ValueGenerator } from './generator';
import * as formats from './formats';
import { DIGITS, HEX, UPPER, characters } from './formats';
import { matching } from './patterns';
import type { RuleCall } from './rules';

function shapes(...sources: string[]): ValueGenerator[] {
  return sources.map((source) => matching(source));
}

const PHONES = shapes(
  '\\+1202555\\d{4}',
  '\\+447400\\d{6}',
  '\\+491512\\d{7}',
  '\\+33612\\d{6}',
  '\\+34612\\d{6}',
  '\\+39312\\d{7}',
  '\\+316123\\d{5}',
  '\\+551196\\d{7}',
  '\\+61412\\d{6}',
  '\\+819012\\d{6}',
  '\\+86131\\d{8}',
  '\\+9181234\\d{5}',
  '\\+7912\\d{7}',
  '\\+1416555\\d{4}',
);

const DATES = [formats.isoTime, formats.isoDate];
const MONEY = shapes('[1-9]\\d{0,2}\\.\\d\\d', '[1-9]\\.\\d', '\\$[1-9]\\d\\.\\d\\d');
const latitude: ValueGenerator = ({ faker }) => String(faker.location.latitude());
const longitude: ValueGenerator = ({ faker }) => String(faker.location.longitude());

/**
 * Text for class-validator's rules, by name in lower case. Where a rule's options pick one of several
 * forms, all are listed, and the rule itself tells which is wanted.
 */
const BY_RULE: Readonly<Record<string, readonly ValueGenerator[]>> = {
  isemail: [formats.email, formats.shortEmail, formats.shortestEmail],
  isurl: [formats.url, formats.shortUrl, ...shapes('(http|ftp|wss?)://example\\.com/[a-z]{6}')],
  isfqdn: [formats.host, ...shapes('[a-z]{3}\\.test')],
  isuuid: ['4', '1', '3', '5', '7', '6', '8', '2'].map((version) => formats.uuid(version)),
  isip: [formats.ipv4, formats.ipv6],
  isport: shapes('[1-4]\\d{4}', '[1-9]\\d{3}'),
  ismacaddress: [formats.mac, characters(HEX, 12)],
  isphonenumber: [formats.phone, ...PHONES],
  ismobilephone: [formats.phone, ...PHONES],
  ispostalcode: [
    ({ faker }) => faker.location.zipCode(),
    ...shapes('[1-9]\\d{4}', '[1-9]\\d{3}', '[1-9]\\d{5}', 'SW\\d \\d[AB][DE]', 'K\\dA \\dB\\d'),
    ...shapes('[1-9]\\d{3} AB', '\\d{3}-\\d{4}', '\\d{5}-\\d{3}', '\\d\\d-\\d{3}', '[1-9]\\d{3}-\\d{3}'),
  ],
  isdatestring: DATES,
  isiso8601: DATES,
  isrfc3339: DATES,
  ismilitarytime: [formats.timeOfDay],
  istimezone: [({ faker }) => faker.location.timeZone()],
  islocale: [
    formats.oneOf('en-US', 'en-GB', 'de-DE', 'fr-FR', 'es-ES', 'ja-JP'),
    formats.oneOf('en', 'de', 'fr'),
  ],
  isiso6391: [({ faker }) => faker.location.language().alpha2],
  isiso31661alpha2: [({ faker }) => faker.location.countryCode('alpha-2')],
  isiso31661alpha3: [({ faker }) => faker.location.countryCode('alpha-3')],
  isiso31661numeric: [({ faker }) => faker.location.countryCode('numeric')],
  isiso4217currencycode: [({ faker }) => faker.finance.currencyCode()],
  islatitude: [latitude],
  islongitude: [longitude],
  islatlong: [(rng, index) => `${latitude(rng, index)},${longitude(rng, index)}`],
  isnumberstring: [formats.whole, ...shapes('[1-9]\\d{9}')],
  isdecimal: MONEY,
  iscurrency: MONEY,
  isbooleanstring: [formats.oneOf('true', 'false')],
  isjson: [formats.json],
  isjwt: [({ faker }) => faker.internet.jwt()],
  isstrongpassword: [formats.password, ...shapes('([A-Z][a-z]\\d[!#*+]){8}')],
  ishash: [32, 40, 64, 128, 96, 48, 8].map((length) => characters(HEX, length)),
  ishexadecimal: [characters(HEX, 16)],
  ismongoid: [characters(HEX, 24)],
  isfirebasepushid: [characters(UPPER + DIGITS, 20)],
  isoctal: shapes('[1-7][0-7]{5}'),
  isbase32: [characters(UPPER, 16)],
  isbase58: shapes('[a-k1-9]{16}'),
  isbase64: [formats.base64],
  isdatauri: [(rng, index) => `data:text/plain;base64,${formats.base64(rng, index)}`],
  ismagneturi: shapes('magnet:\\?xt=urn:btih:[a-f0-9]{40}'),
  ismimetype: [({ faker }) => faker.system.mimeType()],
  issemver: [({ faker }) => faker.system.semver()],
  ishexcolor: shapes('#[0-9a-f]{6}'),
  isrgbcolor: shapes('rgb\\(1\\d\\d,1\\d\\d,1\\d\\d\\)'),
  ishsl: shapes('hsl\\([12]\\d\\d,[1-9]\\d%,[1-9]\\d%\\)'),
  iscreditcard: [({ faker }) => faker.finance.creditCardNumber('4##############L')],
  isiban: [({ faker }) => faker.finance.iban()],
  isbic: shapes('[A-Z]{4}(DE|FR|GB|US)[A-Z]{2}'),
  isbtcaddress: [({ faker }) => faker.finance.bitcoinAddress()],
  isethereumaddress: shapes('0x[a-f0-9]{40}'),
  isisbn: ([13, 10] as const).map(
    (variant): ValueGenerator =>
      ({ faker }) =>
        faker.commerce.isbn({ variant, separator: '' }),
  ),
  isisrc: shapes('US[A-Z]{3}\\d{7}'),
  // About one in ten of these has the right check digit.
  isean: shapes('\\d{13}', '\\d{8}'),
  isisin: shapes('US\\d{10}'),
  isissn: shapes('\\d{4}-\\d{4}'),
  isidentitycard: shapes('\\d{8}[A-Z]', '[1-9]\\d{8}', '[1-9]\\d{11}'),
  ispassportnumber: shapes('\\d{9}', 'C\\d{8}', '[A-Z]{2}\\d{7}', '[A-Z]{2}\\d{6}', '[A-Z]\\d{7}'),
  istaxid: shapes('[1-9]\\d-\\d{7}', '\\d{9}', '\\d{10}', '\\d{11}'),
  isfullwidth: [(rng) => rng.characters(UPPER, 8).replace(/./g, toFullWidth)],
  ismultibyte: [(rng) => rng.characters(UPPER, 8).replace(/./g, toFullWidth)],
  isvariablewidth: [(rng) => rng.characters(UPPER, 8).replace(/./, toFullWidth)],
  issurrogatepair: [(rng) => `${rng.characters(UPPER, 6)}\u{20BB7}`],
};

function toFullWidth(letter: string): string {
  return String.fromCharCode(letter.charCodeAt(0) + 0xfee0);
}

/** For `isEmail` and `isUrl` with a list of the only hosts allowed. */
function atListedHosts({ name, args: [options] }: RuleCall): ValueGenerator[] {
  const { host_whitelist: hosts } = Object(options) as { host_whitelist?: unknown };
  return (Array.isArray(hosts) ? hosts : []).map(
    (host): ValueGenerator =>
      (rng, index) =>
        name === 'isemail'
          ? `${formats.username(rng, index)}@${host}`
          : `https://${host}/${formats.slug(rng, index)}`,
  );
}

export function formatGenerators(calls: readonly RuleCall[]): ValueGenerator[] {
  return calls.flatMap((call) => [
    ...atListedHosts(call),
    ...((Object.hasOwn(BY_RULE, call.name) && BY_RULE[call.name]) || []),
  ]);
}
