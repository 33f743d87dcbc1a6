import { expect } from 'chai';
import { DAY, HOUR } from '../../src/model/domain';
import { fromPlain, parseTime, relativeTime, toPlain } from '../../src/model/plain';

describe('plain values', () => {
  const money = { kind: 'number', scale: 2 } as const;

  it('keeps decimals and large integers exact', () => {
    expect(fromPlain('-0.05', money)).to.equal(-5n);
    expect(fromPlain(1e21, money)).to.equal(10n ** 23n);
    expect(fromPlain('0.001', money)).to.equal(undefined);
    expect(toPlain(-5n, money)).to.equal('-0.05');
    expect(toPlain(2n ** 60n, { kind: 'number', scale: 0 })).to.equal('1152921504606846976');
  });

  it('reads each spelling of a time in UTC, and refuses a day that does not exist', () => {
    const spellings = ['2024-02-29 10:00', '2024-02-29T10:00:00.000Z', '2024-02-29 12:00:00+02'];
    expect(spellings.map(parseTime)).to.deep.equal(Array(3).fill(BigInt(Date.UTC(2024, 1, 29, 10))));
    expect(parseTime('2023-02-29')).to.equal(undefined);
  });

  it('reads a relative date from the start of the day', () => {
    expect(relativeTime(-3n * DAY)).to.equal('now-3d');
    expect(fromPlain('now-3d', { kind: 'date' }, 10n * DAY + HOUR)).to.equal(7n * DAY);
    expect(fromPlain('now+2h', { kind: 'timestamp' }, 10n * DAY + HOUR)).to.equal(10n * DAY + 3n * HOUR);
  });
});
