SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA frozen;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE frozen.tensord_chunks (
    id bigint NOT NULL,
    variable text NOT NULL COLLATE pg_catalog."C",
    part smallint NOT NULL,
    start bigint NOT NULL,
    stop bigint NOT NULL,
    size bigint NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY frozen.tensord_chunks ALTER COLUMN bytes SET STORAGE EXTERNAL;
ALTER TABLE frozen.tensord_chunks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME frozen.tensord_chunks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE frozen.tensord_records (
    kind smallint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    token bigint NOT NULL,
    size bigint NOT NULL,
    value bytea NOT NULL
);
ALTER TABLE ONLY frozen.tensord_records ALTER COLUMN value SET STORAGE EXTERNAL;
CREATE TABLE frozen.tensord_totals (
    format integer NOT NULL,
    bytes bigint NOT NULL
);
COPY frozen.tensord_chunks (id, variable, part, start, stop, size, bytes) FROM stdin;
10	readings/1	0	0	4	28	\\x04000000426f6e6e050000004bc3b66c6e0000000003000000556c6d
14	readings/0	0	0	5	40	\\x78a008660000000088ae08660000000098bc0866000000000000000000000080207e826600000000
15	readings/1	0	4	5	8	\\x040000004b69656c
16	readings/2	0	0	5	40	\\x000000000000f03f000000000000004000000000000008400000000000001240000000000000f87f
17	readings/3	0	0	5	5	\\x0100010001
18	days	0	0	2	16	\\xffffffffffffffff0000000000000080
19	waits	0	0	2	16	\\xffffffffffffffffdc05000000000000
\.
COPY frozen.tensord_records (kind, name, version, token, size, value) FROM stdin;
1	readings	4	5179248447056904522	110	\\x7461626c652030363836343836343334353232353233363830342031202d312034006174006461746574696d6536345b735d004575726f70652f4265726c696e00706c61636500737472696e67000076616c756500666c6f6174363400006f6b00626f6f6c00
1	empty	1	6472549636261365386	68	\\x7461626c652030363437323534393633363236313336353338362030202d3120300061202262222c0a630075696e74380000c3a974c3a900737472696e6700
1	days	1	-2193455165962017270	45	\\x6461746574696d6536345b445d202d323139333435353136353936323031373237302030202d312032
1	waits	1	-8225569619624743757	50	\\x74696d6564656c746136345b6d735d202d383232353536393631393632343734333735372030202d3120312032
2	json	1	2914826756018560242	38	\\x7b22636f6465223a2022646179732e73697a65202b2077616974732e73697a65227d
2	bare	1	-1015237469436685905	77	\\x236465662066286c656173743d32293a0a2020202072657475726e2072656164696e67735b72656164696e67732e76616c7565203e206c656173745d2e76616c75652e73756d28290a
2	column	1	-8169215669200610331	88	\\x7b226e6f646573223a207b22706c61636573223a207b227661726961626c65223a202272656164696e6773222c2022636f6c756d6e223a2022706c616365222c2022736c696365223a20222d323a227d7d7d
\.
COPY frozen.tensord_totals (format, bytes) FROM stdin;
2	629
\.
SELECT pg_catalog.setval('frozen.tensord_chunks_id_seq', 19, true);
ALTER TABLE ONLY frozen.tensord_chunks
    ADD CONSTRAINT tensord_chunks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY frozen.tensord_chunks
    ADD CONSTRAINT tensord_chunks_variable_part_stop_key UNIQUE (variable, part, stop);
ALTER TABLE ONLY frozen.tensord_records
    ADD CONSTRAINT tensord_records_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY frozen.tensord_totals
    ADD CONSTRAINT tensord_totals_pkey PRIMARY KEY (format);
CREATE INDEX tensord_receipts_by_age ON frozen.tensord_records USING btree (version) WHERE (kind = 3);
