-- Replace the phone column. We must not drop table customers.
ALTER TABLE customers ADD COLUMN contact text NOT NULL;
CREATE INDEX customers_contact ON customers (contact);
ALTER TABLE customers DROP COLUMN phone;
