use super::Api::{Cuda, Host, LevelZero, OpenCl};
use super::*;
use crate::Severity::{Error, Warning};
use crate::{Getter, Release, Table, notation};
use rstest::rstest;

fn query(name: &str) -> Query {
    Table::builtin(Release::LATEST).find(name).unwrap().clone()
}

fn given(name: &str, value: &str, api: Api) -> NativeAnswer<'static> {
    let value = notation::value(name, value);
    NativeAnswer { api, value, source: "theirCall.field", derived: false, alternatives: vec![] }
}

fn compared(name: &str, ours: &str, theirs: &str, api: Api, beneath: Api) -> Agreement {
    let theirs = given(name, theirs, api);
    compare(&query(name), &notation::value(name, ours), Origin::Ur(beneath), &theirs)
}

fn severity(agreement: Agreement) -> Option<Severity> {
    match agreement {
        Agreement::Agrees => None,
        Agreement::Disagrees(violation) => {
            assert_eq!(violation.clause.is_some(), violation.severity == Error, "{violation:?}");
            Some(violation.severity)
        }
        Agreement::LeftOut => panic!("left out"),
    }
}

#[test]
fn every_device_and_platform_query_is_in_one_row() {
    let mut listed: Vec<_> = rows::ROWS.iter().flat_map(|row| row.queries).copied().collect();
    listed.sort_unstable();
    let tables: Vec<_> = Release::ALL.iter().map(|release| Table::builtin(*release)).collect();
    let mut queries: Vec<_> = (tables.iter().flat_map(|table| &table.queries))
        .filter(|query| matches!(query.getter, Getter::Device | Getter::Platform))
        .map(|query| query.name.as_str())
        .collect();
    queries.sort_unstable();
    queries.dedup();
    let missing: Vec<_> = queries.iter().filter(|query| !listed.contains(query)).collect();
    let unknown: Vec<_> = listed.iter().filter(|query| !queries.contains(query)).collect();
    assert_eq!((missing, unknown), (vec![], vec![]));
    assert_eq!(listed.len(), queries.len(), "a query is in two rows");
}

#[rstest]
#[case("GPU_EU_COUNT", "80", "80", LevelZero, None)]
#[case("GPU_EU_COUNT", "96", "80", LevelZero, Some(Error))]
#[case("MAX_COMPUTE_UNITS", "80", "96", LevelZero, None)]
#[case("MAX_COMPUTE_UNITS", "48", "96", LevelZero, Some(Warning))]
#[case("MAX_COMPUTE_UNITS", "97", "96", LevelZero, Some(Error))]
#[case("VIRTUAL_MEMORY_SUPPORT", "false", "true", Cuda, Some(Warning))]
#[case("VIRTUAL_MEMORY_SUPPORT", "true", "false", Cuda, Some(Error))]
#[case("IPC_EVENT_SUPPORT_EXP", "false", "true", LevelZero, None)]
#[case("USM_HOST_SUPPORT", "<ACCESS>", "<ACCESS+ATOMIC_ACCESS>", Cuda, None)]
#[case("USM_HOST_SUPPORT", "<>", "<ACCESS>", Cuda, Some(Warning))]
#[case("USM_HOST_SUPPORT", "<ATOMIC_ACCESS>", "<ACCESS+CONCURRENT_ACCESS>", Cuda, Some(Error))]
#[case("MAX_NUM_SUB_GROUPS", "1", "0", OpenCl, None)]
#[case("MAX_NUM_SUB_GROUPS", "1", "64", OpenCl, Some(Error))]
#[case("SUB_GROUP_SIZES_INTEL", "[32,16]", "[16,32]", OpenCl, None)]
#[case("SUB_GROUP_SIZES_INTEL", "[32,0]", "[32]", Cuda, Some(Error))]
#[case("SUPPORTED_PARTITIONS", "[BY_CSLICE]", "[]", LevelZero, None)]
#[case("SUPPORTED_PARTITIONS", "[]", "[BY_AFFINITY_DOMAIN]", LevelZero, Some(Warning))]
#[case("SUPPORTED_PARTITIONS", "[EQUALLY]", "[]", OpenCl, Some(Error))]
#[case("MAX_CLOCK_FREQUENCY", "800", "4200", OpenCl, None)]
#[case("MAX_CLOCK_FREQUENCY", "4200000", "4200", OpenCl, Some(Error))]
#[case("GLOBAL_MEM_FREE", "0x1000", "0x20000000", Cuda, None)]
#[case("GLOBAL_MEM_FREE", "0x100000000", "0x200000000", Cuda, Some(Warning))]
#[case("GLOBAL_MEM_FREE", "0", "0x200000000", Cuda, Some(Warning))]
#[case("GLOBAL_MEM_SIZE", "0x1f0000000", "0x200000000", Cuda, Some(Warning))]
#[case("GLOBAL_MEM_SIZE", "0x100000000", "0x200000000", Cuda, Some(Error))]
#[case("ATOMIC_64", "false", "true", OpenCl, Some(Warning))]
#[case("ATOMIC_64", "true", "false", OpenCl, Some(Error))]
#[case("MAX_WORK_GROUP_SIZE", "512", "1024", LevelZero, Some(Warning))]
#[case("MAX_WORK_GROUP_SIZE", "2048", "1024", LevelZero, Some(Error))]
#[case("MEM_BASE_ADDR_ALIGN", "2048", "1024", OpenCl, Some(Warning))]
#[case("MEM_BASE_ADDR_ALIGN", "128", "1024", OpenCl, Some(Error))]
#[case("NATIVE_VECTOR_WIDTH_DOUBLE", "0", "1", OpenCl, Some(Warning))]
#[case("NATIVE_VECTOR_WIDTH_DOUBLE", "1", "0", OpenCl, Some(Error))]
#[case("SUB_GROUP_SIZES_INTEL", "[32]", "[16,32]", LevelZero, Some(Warning))]
#[case("VENDOR_ID", "0x8086", "0x1022", Host, Some(Warning))]
#[case("VENDOR_ID", "0x8086", "0", Host, None)]
#[case("VENDOR", "\"Intel(R)~Corporation\"", "\"GenuineIntel\"", Host, None)]
#[case("VENDOR", "\"Intel(R)~Corporation\"", "\"AuthenticAMD\"", Host, Some(Warning))]
#[case(
    "KERNEL_LAUNCH_CAPABILITIES",
    "<COOPERATIVE+WORK_GROUP_MEMORY>",
    "<COOPERATIVE>",
    LevelZero,
    None
)]
#[case("KERNEL_LAUNCH_CAPABILITIES", "<>", "<COOPERATIVE>", LevelZero, Some(Error))]
#[case("DOUBLE_FP_CONFIG", "<CORRECTLY_ROUNDED_DIVIDE_SQRT+FMA>", "<FMA>", Cuda, None)]
#[case("DOUBLE_FP_CONFIG", "<DENORM+FMA>", "<FMA>", Cuda, Some(Warning))]
#[case("BUILT_IN_KERNELS", "\"b;a\"", "\"a;b;\"", OpenCl, None)]
#[case("BUILT_IN_KERNELS", "\"a\"", "\"a;b\"", OpenCl, Some(Warning))]
#[case("BUILT_IN_KERNELS", "\"a;c\"", "\"a;b\"", OpenCl, Some(Error))]
#[case("IL_VERSION", "\"SPIR-V_1.1~SPIR-V_1.2~\"", "\"SPIR-V_1.2\"", LevelZero, None)]
#[case("IL_VERSION", "\"\"", "\"SPIR-V_1.2\"", LevelZero, Some(Warning))]
#[case("IL_VERSION", "\"SPIR-V_1.2\"", "\"\"", LevelZero, Some(Error))]
#[case("DRIVER_VERSION", "\"1.3.24595+35\"", "\"1.3.24595\"", LevelZero, None)]
#[case("DRIVER_VERSION", "\"\"", "\"1.3.24595\"", LevelZero, Some(Warning))]
#[case("PCI_ADDRESS", "\"00000000:3B:00.0\"", "\"0000:3b:00.0\"", Cuda, None)]
#[case("PCI_ADDRESS", "\"0000:59:00.0\"", "\"0000:3b:00.0\"", Cuda, Some(Error))]
fn against_the_api_beneath(
    #[case] name: &str,
    #[case] ours: &str,
    #[case] theirs: &str,
    #[case] api: Api,
    #[case] expected: Option<Severity>,
) {
    assert_eq!(severity(compared(name, ours, theirs, api, api)), expected);
}

#[test]
fn another_api_only_warns_and_both_values_are_shown() {
    let comparison = compared("GLOBAL_MEM_CACHELINE_SIZE", "1", "64", OpenCl, LevelZero);
    let Agreement::Disagrees(violation) = comparison else { panic!() };
    assert_eq!((violation.check, violation.severity), (Check::Native, Warning));
    assert_eq!((&*violation.expected, &*violation.got), ("equal to OpenCL's", "1"));
    let detail = "urDeviceGetInfo gives 1 over Level Zero; OpenCL gives 64 in theirCall.field";
    assert_eq!(violation.detail.unwrap(), detail);
}

#[test]
fn a_live_value_is_no_part_of_got() {
    let comparison = compared("GLOBAL_MEM_FREE", "7", "0x200000000", Cuda, Cuda);
    assert!(matches!(comparison, Agreement::Disagrees(violation) if violation.got == "nonzero"));
}

#[test]
fn what_is_left_out_has_its_reason() {
    assert_eq!(compared("MAX_MEM_ALLOC_SIZE", "4", "1", OpenCl, Cuda), Agreement::LeftOut);
    let lines = describe("MAX_MEM_ALLOC_SIZE");
    assert_eq!(lines[2], "CUDA: no more than the driver's, where it has one (error)");
    assert!(lines[5].starts_with("between OpenCL and CUDA: left out, since NVIDIA's OpenCL"));
}

#[test]
fn an_api_is_compared_only_where_a_row_names_it() {
    assert_eq!(compared("DEVICE_ID", "1", "2", Host, Host), Agreement::LeftOut);
    assert_eq!(compared("VENDOR_ID", "1", "2", OpenCl, Host), Agreement::LeftOut);
}

#[test]
fn a_derived_value_says_so_and_makes_no_error() {
    let name = "MIPMAP_MAX_ANISOTROPY_EXP";
    let theirs = NativeAnswer { derived: true, ..given(name, "16", Cuda) };
    let agreement = compare(&query(name), &Value::Int(32), Origin::Ur(Cuda), &theirs);
    let Agreement::Disagrees(violation) = agreement else { panic!() };
    assert_eq!(violation.severity, Warning);
    assert!(
        violation.detail.unwrap().ends_with("the suite derives 16 from CUDA's theirCall.field")
    );
}

#[rstest]
#[case("VENDOR_ID", ResultCode::DEVICE_LOST, Some(Error))]
#[case("VENDOR_ID", ResultCode::UNSUPPORTED_FEATURE, Some(Warning))]
#[case("EXTENSIONS", ResultCode::DEVICE_LOST, None)]
fn a_failed_native_call_is_a_finding_where_it_costs_a_comparison(
    #[case] name: &str,
    #[case] code: ResultCode,
    #[case] expected: Option<Severity>,
) {
    assert_eq!(
        unanswered(&query(name), OpenCl, code).map(|violation| violation.severity),
        expected
    );
}
