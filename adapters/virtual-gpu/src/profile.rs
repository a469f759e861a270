//! The machines that the driver can stand for. Callers choose their paths by these values.

/// One machine.
#[derive(Debug, PartialEq, Eq)]
pub struct Profile {
    /// Intel's short name for the product that it stands for.
    pub name: &'static str,
    /// What it is, in a few words.
    pub summary: &'static str,
    /// The PCI id of that product.
    pub device_id: u32,
    /// The IP version of that product.
    pub ip_version: u32,
    /// The `N` of the driver's version, 1.N.65000. No real driver has so high a build number.
    pub driver_minor: u32,
    /// The `N` of the API's version, 1.N.
    pub api_minor: u16,
    /// Whether the device has memory of its own, which the host cannot touch.
    pub is_discrete: bool,
    /// The root devices. Each can reach the memory of the others.
    pub cards: u32,
    /// The sub-devices of each card.
    pub tiles: u32,
    /// The engines of each queue group. The first group computes, and the others only copy.
    pub engines: &'static [u32],
    /// Whether it has images and samplers.
    pub has_images: bool,
    /// Whether it also has bindless images, views, and images on pitched memory.
    pub has_bindless_images: bool,
}

/// Every profile.
#[rustfmt::skip]
pub const PROFILES: &[Profile] = &[
    Profile { name: "tgllp", device_id: 0x9a49, ip_version: 0x0300_0000, driver_minor: 3, api_minor: 6, is_discrete: false, cards: 1, tiles: 0, engines: &[1], has_images: true, has_bindless_images: false, summary: "An integrated GPU, with batched command lists" },
    Profile { name: "dg2", device_id: 0x56a0, ip_version: 0x030d_c008, driver_minor: 3, api_minor: 6, is_discrete: true, cards: 1, tiles: 0, engines: &[4, 1], has_images: true, has_bindless_images: true, summary: "A discrete card with copy engines and images" },
    Profile { name: "pvc", device_id: 0x0bd5, ip_version: 0x030f_0007, driver_minor: 6, api_minor: 13, is_discrete: true, cards: 2, tiles: 2, engines: &[4, 1, 7], has_images: false, has_bindless_images: false, summary: "Two cards of two tiles, with peers and immediate lists" },
    Profile { name: "lnl", device_id: 0x64a0, ip_version: 0x0501_0004, driver_minor: 13, api_minor: 14, is_discrete: false, cards: 1, tiles: 0, engines: &[1, 1], has_images: true, has_bindless_images: true, summary: "An integrated GPU with a current driver" },
    Profile { name: "bmg", device_id: 0xe20b, ip_version: 0x0500_4000, driver_minor: 14, api_minor: 14, is_discrete: true, cards: 2, tiles: 0, engines: &[1, 1], has_images: true, has_bindless_images: true, summary: "Two discrete cards with a current driver" },
];

impl Profile {
    /// How the name of every virtual device starts.
    pub const DEVICE_NAME_PREFIX: &str = "Virtual GPU";

    /// The profile of this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        PROFILES.iter().find(|profile| profile.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The name that its devices give.
    pub fn device_name(&self) -> String {
        format!("{} ({})", Self::DEVICE_NAME_PREFIX, self.name)
    }
}
