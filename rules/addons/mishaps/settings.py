"""The settings schema of mishaps and the bonus rules."""

from typing import Annotated, Literal

from pydantic import Field

from rules.config.schema import ExtensionSettings, RollRange, SettingsSection, define_setting, define_table_setting

LandKind = Literal[
    "plains", "forest", "deep-forest", "jungle", "hills", "broken", "mountains", "swamp", "desert", "arctic"
]
OptionalSaveKind = Literal["ankle", "sting", "fall"]
FootEntry = Literal["weather", "terrain", "ankle", "blisters", "sting", "fall", "equipment loss", "exhaustion"]
HorseEntry = Literal["weather", "terrain", "spooked", "broken leg", "lameness", "poisoned", "stubborn", "sores"]
VehicleEntry = Literal["weather", "terrain", "axle", "wheel", "frame", "suspension", "tackle", "horse"]


class MishapChances(SettingsSection):
    foot: int = define_setting("Foot", "", 0, 12)
    horse: int = define_setting("Horse", "", 0, 12)
    vehicle: int = define_setting("Vehicle", "", 0, 12)


class FootRow(RollRange):
    mishap: FootEntry = define_setting("Mishap")


class HorseRow(RollRange):
    mishap: HorseEntry = define_setting("Mishap")


class VehicleRow(RollRange):
    mishap: VehicleEntry = define_setting("Mishap")


class MishapTables(SettingsSection):
    foot: tuple[FootRow, ...] = define_table_setting("Foot", "1d12.")
    horse: tuple[HorseRow, ...] = define_table_setting("Horse", "1d12.")
    vehicle: tuple[VehicleRow, ...] = define_table_setting("Drawn vehicle", "1d12.")


class DelaySettings(SettingsSection):
    weather: int = define_setting("Foul weather", "", 0, 100)
    terrain: int = define_setting("Hard terrain", "", 0, 100)
    bolting: int = define_setting("Catching a horse", "", 0, 100)
    detour: int = define_setting("A detour", "", 0, 100)
    replacement: int = define_setting("Fitting an axle or a wheel", "", 0, 100)
    frame: int = define_setting("Mending a frame", "", 0, 100)
    tackle: int = define_setting("Mending tackle", "", 0, 100)
    spill: int = define_setting("Gathering a load", "", 0, 100)


class InjurySettings(SettingsSection):
    sprain_days: int = define_setting("Days for a sprain to heal", "", 1, 1000)
    break_days: int = define_setting("Days for a break to heal", "", 1, 1000)
    sprain_slowness: int = define_setting("Slowness on a sprain", "How many times longer a march takes.", 1, 100)
    break_slowness: int = define_setting("Slowness on a break", "How many times longer a march takes.", 1, 100)
    litter_slowness: int = define_setting("Slowness with a litter", "How many times longer a march takes.", 1, 100)
    blister_slowness: int = define_setting("Slowness on blisters", "How many times longer a march takes.", 1, 100)
    blister_infection: int = define_setting("Infection of burst blisters", "In 6, each day of marching.", 0, 6)
    infection_days: int = define_setting("Days that infected blisters last", "", 1, 1000)
    sting_days: int = define_setting("Days that a sting lasts", "", 1, 1000)
    mild_penalty: int = define_setting("Mild penalty", "To d20 rolls: a mild sting, infected blisters, jolting.", 0, 20)
    major_penalty: int = define_setting("Major penalty", "To d20 rolls: a major sting.", 0, 20)
    serious_fall: int = define_setting("A fall is serious from", "On its d6.", 1, 7)
    limbs_on_failure: int = define_setting("Limbs broken on a failed save", "", 1, 4)
    crushed_leg: int = define_setting("A falling horse breaks a leg from", "On its d6 of damage.", 1, 7)


class HorseSettings(SettingsSection):
    save: int = define_setting("A horse saves from", "On a d20.", 1, 21)
    bad_lameness: int = define_setting("Lameness is bad", "In 6.", 0, 6)
    forced_damage: int = define_setting("Damage to a lame horse", "Each day that it is forced on.", 0, 100)
    collapse_percent: int = define_setting(
        "Collapse above a walk", "The chance in 100 for a lame horse, each fast day.", 0, 100
    )
    coaxing: int = define_setting("Coaxing a stubborn horse", "In 6.", 0, 6)
    sores_found: int = define_setting("Sores are found", "In 6, each day.", 0, 6)
    sores_days: int = define_setting("Days until sores are infected", "", 1, 100)
    sores_rest_days: int = define_setting("Days of rest for infected sores", "", 1, 100)
    heals: int = define_setting("HP that a horse regains", "In a day without a march.", 0, 100)


class VehicleSettings(SettingsSection):
    in_motion: int = define_setting("In motion from", "On a d6.", 1, 7)
    leg_breaks_above: int = define_setting("A horse in the team breaks a leg above", "Damage.", 0, 200)
    break_free_percent: int = define_setting(
        "A horse breaks free", "The chance in 100, when the tackle breaks.", 0, 100
    )
    abreast: int = define_setting("Horses abreast in a team", "", 1, 4)
    spill: int = define_setting("A load is shaken loose", "In 6, each fast day on a broken suspension.", 0, 6)


class MishapStandingOrders(SettingsSection):
    risk_a_save: dict[OptionalSaveKind, Annotated[int, Field(ge=0, le=101)]] = define_setting(
        "Risk a save from", "Its chance in 100. Failing it makes the harm worse; 101 means never."
    )
    lamed: Literal["limp", "litter", "rest"] = define_setting("A lamed walker", "If there is nothing for them to ride.")
    blisters: Literal["push", "slow"] = define_setting("Blisters", "If there is nothing for them to ride.")
    exhaustion: Literal["rest", "push"] = define_setting("Exhaustion")
    longest_rest_days: int = define_setting("Longest wait for a horse", "In days. One that needs more is left.", 0, 100)
    force_lame: bool = define_setting("Force a lame horse on")
    medicine: bool = define_setting("They carry horse medicine", "There is always some in a settlement.")
    spares: bool = define_setting("They carry spare axles and wheels", "There are always some in a settlement.")


class MishapRules(ExtensionSettings):
    section_key = "mishaps"
    section_title = "Mishaps"

    on: bool = define_setting("Test for mishaps")
    every: Literal["day", "turn"] = define_setting("Once every", "Of travel on land.")
    chances: dict[LandKind, MishapChances] = define_setting("Chance of a mishap", "In 12.")
    road: MishapChances = define_setting("Roads", "Taken off the chance, but never to below 1.")
    tables: MishapTables = define_setting("Mishap tables")
    gentle: tuple[LandKind, ...] = define_setting("Gentle terrain", "A terrain result comes to nothing here.")
    delay_hours: DelaySettings = define_setting("Hours lost")
    injuries: InjurySettings = define_setting("Injuries")
    horses: HorseSettings = define_setting("Horses")
    vehicles: VehicleSettings = define_setting("Vehicles")
    standing: MishapStandingOrders = define_setting(
        "Standing orders", "What is decided when Hexwend does not stop to ask."
    )


class BonusRules(ExtensionSettings):
    section_key = "bonus_rules"
    section_title = "Bonus rules"
    section_description = "They come with the mishaps, and work without them."

    heal_nightly: bool = define_setting("Heal by night", "A night's rest restores 1 HP for each Hit Die.")
    three_watches: bool = define_setting(
        "Three watches", "One encounter check a night, and a roll for whose watch it is."
    )
    surprise_each: bool = define_setting("Each tests for surprise", "At an encounter, everyone rolls for themselves.")
    surprise: int = define_setting("Surprise", "In 6.", 0, 6)
