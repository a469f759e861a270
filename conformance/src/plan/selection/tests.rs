use super::*;
use rstest::rstest;

fn select(selectors: Selectors) -> Selection {
    selectors.resolve(&Vocabulary::new(None, [])).unwrap()
}

#[rstest]
#[case("::memory::", "cpu::0::memory::GLOBAL_MEM_SIZE", true)]
#[case("::memory::", "cpu::0::virtual_memory::create_virtual_memory", false)]
#[case(" global-mem-size ", "cpu::0::memory::GLOBAL_MEM_SIZE", true)]
#[case("UR_DEVICE_INFO_NAME", "cpu::0::identity::NAME", true)]
#[case("UR_DEVICE_INFO_NAME", "cpu::0::platform::PLATFORM_INFO_NAME", false)]
#[case("UR_PLATFORM_INFO_NAME", "cpu::0::platform::PLATFORM_INFO_NAME", true)]
#[case("IMAGE_SUPPORTED", "cpu::0::image::IMAGE_SUPPORT", true)]
#[case("LOW_POWER_EVENTS_SUPPORT_EXP", "cpu::0::queue::LOW_POWER_EVENTS_EXP", true)]
#[case("Level-Zero::0", "level_zero::0::identity::NAME", true)]
fn filters(#[case] filter: &str, #[case] id: &str, #[case] selected: bool) {
    assert_eq!(
        select(Selectors { filters: vec![filter.into()], ..Default::default() }).has_id(id),
        selected
    );
}

#[rstest]
#[case("UR-OpenCL::1", true)]
#[case("ur_opencl::10", false)]
#[case("cpu::0,ur_opencl::1", true)]
#[case("GPU-00112233-4455-6677-8899-AABBCCDDEEFF", true)]
#[case("00112233445566778899aabbccddeeff", true)]
#[case("*graphics*", true)]
#[case("Acme, Inc. Graphics [0xff20]", true)]
#[case("Graphics", false)]
fn devices(#[case] typed: &str, #[case] selected: bool) {
    let device = Device {
        id: "ur_opencl::1".into(),
        backend: "ur_opencl".into(),
        name: Some("Acme, Inc. Graphics [0xff20]".into()),
        uuid: Some("00112233-4455-6677-8899-aabbccddeeff".into()),
        ..Default::default()
    };
    assert_eq!(
        select(Selectors { devices: vec![typed.into()], ..Default::default() })
            .has_device(&device, None),
        selected
    );
}

#[rstest]
#[case("ur", "ur_level_zero_v2", true)]
#[case("ur-level-zero", "ur_level_zero_v2", false)]
#[case("level-zero", "ur_level_zero", false)]
fn backends(#[case] typed: &str, #[case] backend: &str, #[case] selected: bool) {
    assert_eq!(
        select(Selectors { backends: vec![typed.into()], ..Default::default() })
            .has_backend(backend),
        selected
    );
}
