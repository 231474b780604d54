version: 1
select: [uncoalesced-access, bank-conflict]
ignore: [bank-conflict]
severity: warning
severities:
  uncoalesced-access: error
unused-suppressions: true
exclude: [third_party, "*.generated.cu"]
flags: [-DPITCH=1024]
database: .
arch: sm_90
strict: true
baseline: baseline.json
kernels:
  tile:
    block: [2, 64]
    params: {pitch: 1024}
