import type { ValueGenerator } from './generator';
import * as formats from './formats';
import { byName, ending, having, nameOf } from './names';

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const words: ValueGenerator = ({ faker }) => capitalized(`${faker.word.adjective()} ${faker.word.noun()}`);
export const word: ValueGenerator = ({ faker }) => faker.word.noun();

const person: ValueGenerator = ({ faker }) => `${faker.person.firstName()} ${faker.person.lastName()}`;
const company: ValueGenerator = ({ faker }) => faker.company.name();
const country: ValueGenerator = ({ faker }) => faker.location.country();
const city: ValueGenerator = ({ faker }) => faker.location.city();
const department: ValueGenerator = ({ faker }) => faker.commerce.department();
const countryCode: ValueGenerator = ({ faker }) => faker.location.countryCode();
const fileName: ValueGenerator = ({ faker }) => faker.system.commonFileName();

const PEOPLE = 'user|customer|person|people|employee|member|author|contact|owner|student|patient|account';

/** Text that is still believable with a number after it, as in `Jane Doe 2000` and `jane2000@example.com`. */
const phraseFor = byName<ValueGenerator>([
  [ending('e mail|e mail address'), formats.email],
  [ending('url|uri|link|website|homepage|avatar|image|photo|picture|logo|thumbnail'), formats.url],
  [ending('user name|login|nick name'), formats.username],
  [ending('slug|handle|permalink'), formats.slug],
  [ending('first name|given name|middle name|forename'), ({ faker }) => faker.person.firstName()],
  [ending('last name|family name|surname'), ({ faker }) => faker.person.lastName()],
  [ending('full name|display name|author|holder|recipient'), person],
  [ending('job title|occupation'), ({ faker }) => faker.person.jobTitle()],
  [new RegExp(`\\b(?:${PEOPLE})s?:? name$`), person],
  [
    nameOf('company|companies|organi[sz]ation|tenant|vendor|supplier|store|shop|brand|hotel|clinic|agency'),
    company,
  ],
  [nameOf('product|item|variant'), ({ faker }) => faker.commerce.productName()],
  [nameOf('category|categories|department|section|team'), department],
  [nameOf('country|countries'), country],
  [nameOf('city|cities|warehouse|branch|office'), city],
  [ending('company|organi[sz]ation|employer|vendor|supplier|brand'), company],
  [ending('category|department'), department],
  [ending('country'), country],
  [ending('city|town|location'), city],
  [/: (.* )?(province|region|county)$|address.*\bstate$/, ({ faker }) => faker.location.state()],
  [/: (?!.*\b(ip|mac)\b)(.* )?(street|address|address line)$/, ({ faker }) => faker.location.streetAddress()],
  [ending('colou?r'), ({ faker }) => faker.color.human()],
  [
    ending('description|comment|note|body|content|text|message|summary|bio|reason|remark|detail'),
    ({ faker }) => faker.lorem.sentence(),
  ],
  [/: (?!.*mime)(.* )?(tag|type|kind|role)s?$/, word],
]);

/** Text with a format of its own. It is tried only for names that `phraseFor` lacks. */
const codeFor = byName<ValueGenerator>([
  [ending('uuid|guid|id'), formats.uuid()],
  [having('hash|token|secret|salt|api key|checksum|digest|signature'), formats.characters(formats.HEX, 32)],
  [having('password|passwd'), formats.password],
  [ending('(?:phone|telephone|mobile|fax|tel)(?: number| work| home| office| other)?'), formats.phone],
  [ending('zip|zip code|postal code|post code'), ({ faker }) => faker.location.zipCode()],
  [ending('country code|iso'), countryCode],
  [/\bcountr(y|ies): code$/, countryCode],
  [/\bcurrenc(y|ies)(:? code)?$/, ({ faker }) => faker.finance.currencyCode()],
  [
    ending('locale|lang|language|language code'),
    formats.oneOf('en', 'de', 'fr', 'es', 'it', 'ja', 'pt', 'nl'),
  ],
  [ending('time zone|tz'), ({ faker }) => faker.location.timeZone()],
  [ending('ip|ip address'), formats.ipv4],
  [ending('mac|mac address'), formats.mac],
  [ending('host|host name|domain'), formats.host],
  [ending('iban'), ({ faker }) => faker.finance.iban()],
  [ending('isbn'), ({ faker }) => faker.commerce.isbn({ separator: '' })],
  [ending('mime|mime type'), ({ faker }) => faker.system.mimeType()],
  [ending('file|file name'), fileName],
  [ending('path'), (rng, index) => `/files/${fileName(rng, index)}`],
  [ending('user agent'), ({ faker }) => faker.internet.userAgent()],
  [ending('version'), ({ faker }) => faker.system.semver()],
  [ending('gender|sex'), formats.oneOf('female', 'male')],
  [/payments?:? method$/, formats.oneOf('card', 'transfer', 'cash')],
  [/: (.* )?(card last|last four|last digits|pin)$/, formats.characters(formats.DIGITS, 4)],
  [ending('status|state'), formats.oneOf('active', 'pending', 'open', 'draft', 'approved', 'done')],
  [ending('json|config|metadata|setting|option|data|payload'), formats.json],
  [ending('date'), formats.isoDate],
  [ending('at|timestamp'), formats.isoTime],
  [ending('number|no|barcode'), formats.characters(formats.DIGITS, 10)],
  [ending('code|sku|key|ref|reference'), formats.code],
]);

/** Whether the name calls for text with a format of its own. */
export function isCode(owner: string, name: string): boolean {
  return phraseFor(owner, name) === undefined && codeFor(owner, name) !== undefined;
}

export function textByName(owner: string, name: string, maxLength: number): ValueGenerator {
  const make = phraseFor(owner, name) ?? codeFor(owner, name) ?? words;
  return make === country && maxLength <= 3 ? countryCode : make;
}
