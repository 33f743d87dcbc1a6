import type { ValueGenerator } from './generator';
import * as formats from './formats';
import { byName, ending, having, nameOf } from './names';
import { phrase, rowPerson, rowPhrase, word } from './words';
import { capitalized } from '../../model/text';

const words: ValueGenerator = (rng, index) => capitalized(phrase(rng, index));
const title: ValueGenerator = (rng, index) => capitalized(rowPhrase(rng, index));
const person: ValueGenerator = (rng, index) => rowPerson(rng, index).join(' ');
const otherPerson: ValueGenerator = ({ faker }) => `${faker.person.firstName()} ${faker.person.lastName()}`;
const company: ValueGenerator = ({ faker }) => faker.company.name();
const country: ValueGenerator = ({ faker }) => faker.location.country();
const city: ValueGenerator = ({ faker }) => faker.location.city();
const department: ValueGenerator = ({ faker }) => faker.commerce.department();
const countryCode: ValueGenerator = ({ faker }) => faker.location.countryCode();
const fileName: ValueGenerator = (rng, index) => `${formats.slug(rng, index)}.pdf`;

const PEOPLE = 'user|customer|person|people|employee|member|author|contact|owner|student|patient|account';

/** Text that is still believable with a number after it, as in `Jane Doe 2000` and `jane2000@example.com`. */
const phraseFor = byName<ValueGenerator>([
  [ending('e mail|e mail address'), formats.email],
  [
    ending(
      'url|uri|href|link|website|homepage|endpoint|webhook|callback|referr?er|avatar|image|photo|picture|logo|thumbnail',
    ),
    formats.url,
  ],
  [ending('user name|login|nick name'), formats.username],
  [ending('slug|handle|permalink'), (rng, index) => rowPhrase(rng, index).replace(' ', '-')],
  [ending('first name|given name|forename'), (rng, index) => rowPerson(rng, index)[0]],
  [ending('middle name'), ({ faker }) => faker.person.firstName()],
  [ending('last name|family name|surname'), (rng, index) => rowPerson(rng, index)[1]],
  [ending('full name|display name'), person],
  [ending('author|holder|recipient'), otherPerson],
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
  [
    ending('(?:address|addr|street)(?: line)? two|line two|apartment|suite'),
    ({ faker }) => faker.location.secondaryAddress(),
  ],
  [
    /: (?!.*\b(ip|mac)\b)(.* )?(street|addr|address|(address|addr|street) ?line)( one)?$|address(es)?: line$/,
    ({ faker }) => faker.location.streetAddress(),
  ],
  [ending('colou?r'), ({ faker }) => faker.color.human()],
  [
    ending('description|comment|note|body|content|text|message|summary|bio|reason|remark|detail'),
    ({ faker }) => faker.lorem.sentence(),
  ],
  [/: (?!.*(mime|content|media))(.* )?(tag|type|kind|role)s?$/, word],
  [/: (name|title)$/, title],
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
  [ending('mime|mime type|content type|media type'), ({ faker }) => faker.system.mimeType()],
  [ending('file|file name'), fileName],
  [ending('path'), (rng, index) => `/files/${fileName(rng, index)}`],
  [ending('user agent'), ({ faker }) => faker.internet.userAgent()],
  [ending('version'), ({ faker }) => faker.system.semver()],
  [ending('gender|sex'), formats.oneOf('female', 'male')],
  [ending('cron|crontab|schedule|cron (?:expression|pattern|string)'), (rng) => `0 ${rng.below(24)} * * *`],
  [
    /\b(http|request|webhook|hook|endpoint|route|api)\b.*(method|verb)$/,
    formats.oneOf('GET', 'POST', 'PUT', 'DELETE'),
  ],
  [/payments?:? method$/, formats.oneOf('card', 'transfer', 'cash')],
  [/: (.* )?(card last|last four|last digits|pin)$/, formats.characters(formats.DIGITS, 4)],
  [ending('status|state'), formats.oneOf('active', 'pending', 'open', 'draft', 'approved', 'done')],
  [ending('json|config|metadata|setting|option|data|payload'), formats.json],
  [ending('date'), formats.isoDate],
  [ending('at|timestamp'), formats.isoTime],
  [ending('number|no|barcode'), formats.characters(formats.DIGITS, 10)],
  [ending('code|sku|key|ref|reference'), formats.code],
]);

const category = byName([
  [
    ending(
      'status|state|type|kind|role|level|tier|plan|category|method|mode|provider|visibility|gender|sex|' +
        'currency|currency code|country|country code|locale|lang|language|language code|time zone|tz',
    ),
    true,
  ],
]);

/** Whether the name calls for one of a few texts, on which code is likely to branch. */
export function isCategory(owner: string, name: string): boolean {
  return category(owner, name) ?? false;
}

/** Whether the name calls for text with a format of its own. */
export function isCode(owner: string, name: string): boolean {
  return phraseFor(owner, name) === undefined && codeFor(owner, name) !== undefined;
}

export function textByName(owner: string, name: string, maxLength: number): ValueGenerator {
  const make = phraseFor(owner, name) ?? codeFor(owner, name) ?? words;
  return make === country && maxLength <= 3 ? countryCode : make;
}
