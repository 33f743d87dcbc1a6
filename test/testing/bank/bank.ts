import type { DataSource } from 'typeorm';
import { Account } from './entities';

export function withdraw(dataSource: DataSource, id: number, amount: number) {
  return dataSource.transaction(async (manager) => {
    const account = await manager.findOneBy(Account, { id });
    if (!account) return 'unknown';
    if (account.balance < amount) return 'refused';
    await manager.update(Account, id, { balance: account.balance - amount });
    return 'paid';
  });
}
