//! The shapes that text must have.

/// What a text looks like.
#[derive(Clone, Copy, Debug)]
pub(super) enum Format {
    /// Something to read: not blank, and with no control characters.
    Name,
    /// A name that holds a number other than zero.
    Version,
    /// `OpenCL 3.0`, then a space and anything, or the end.
    OpenClVersion,
    /// One of OpenCL's two profiles.
    Profile,
    /// `SPIR-V_1.0 SPIR-V_1.1`.
    Languages,
    /// Names with semicolons between them, or nothing.
    Names,
    /// Names with spaces between them, and no other punctuation of a list.
    Extensions,
    /// `0000:03:00.0`.
    PciAddress,
}

impl Format {
    pub(super) fn fits(self, text: &str) -> bool {
        match self {
            Self::Name => !text.trim().is_empty() && !text.contains(char::is_control),
            Self::Version => Self::Name.fits(text) && text.contains(|c| matches!(c, '1'..='9')),
            Self::OpenClVersion => {
                let version = text.strip_prefix("OpenCL ").and_then(|rest| rest.split(' ').next());
                version.is_some_and(is_major_minor)
            }
            Self::Profile => matches!(text, "FULL_PROFILE" | "EMBEDDED_PROFILE"),
            Self::Languages => text.split_whitespace().all(|language| {
                language.rsplit_once('_').is_some_and(|(_, version)| is_major_minor(version))
            }),
            Self::Names => names(text)
                .all(|name| !name.contains(|c: char| c == ',' || c == ' ' || c.is_control())),
            Self::Extensions => !text.contains(|c: char| c == ',' || c == ';' || c.is_control()),
            Self::PciAddress => pci_address(text).is_some(),
        }
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Name => "printable and not blank",
            Self::Version => "printable, with a number other than 0",
            Self::OpenClVersion => "of the form `OpenCL major.minor ...`",
            Self::Profile => "FULL_PROFILE or EMBEDDED_PROFILE",
            Self::Languages => "of the form `prefix_major.minor ...`",
            Self::Names => "of the form `name;name`",
            Self::Extensions => "of the form `name name`",
            Self::PciAddress => "of the form `domain:bus:device.function`",
        }
    }
}

fn is_major_minor(text: &str) -> bool {
    let number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    text.split_once('.').is_some_and(|(major, minor)| number(major) && number(minor))
}

/// The entries of a list with semicolons between them.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(';').map(str::trim).filter(|name| !name.is_empty())
}

/// The domain, bus, device and function of a PCI address. Drivers differ in case and in padding.
pub(crate) fn pci_address(text: &str) -> Option<[u32; 4]> {
    let (domain, rest) = text.split_once(':')?;
    let (bus, rest) = rest.split_once(':')?;
    let (device, function) = rest.split_once('.')?;
    let field = |digits: &str, most| {
        let number = u32::from_str_radix(digits, 16).ok()?;
        (number <= most && !digits.starts_with('+')).then_some(number)
    };
    Some([field(domain, u32::MAX)?, field(bus, 0xff)?, field(device, 0x1f)?, field(function, 7)?])
}
